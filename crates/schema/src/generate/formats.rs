//! Valid values of the string formats: an ordinary one first, then those that parsers disagree on.
//!
//! Every host and address is one that is reserved for documentation.

pub(crate) fn samples(format: &str) -> &'static [&'static str] {
    match format {
        "date" => &[
            "2024-03-15",
            "2024-02-29",
            "2023-01-31",
            "2021-01-03",
            "1999-12-31",
            "1969-12-31",
            "2100-02-28",
            "0001-01-01",
        ],
        "date-time" => &[
            "2024-03-15T09:30:00Z",
            "2024-02-29T23:30:00-05:00",
            "2024-01-01T00:15:00+05:30",
            "2024-03-15T09:30:00.5Z",
            "2024-03-15T09:30:00.123456789Z",
            "1969-12-31T23:59:59Z",
            "2038-01-19T03:14:08Z",
        ],
        "time" => &["09:30:00Z", "00:00:00Z", "23:59:59.5+05:30"],
        "duration" => &["PT1H", "P1DT2H3M4S", "P1W", "PT0S"],
        "email" | "idn-email" => &["ada@example.com", "Ada.L+tag@Example.COM"],
        "hostname" | "idn-hostname" => &["example.invalid", "A.Example.invalid"],
        "ipv4" => &["192.0.2.1", "198.51.100.255"],
        "ipv6" => &["2001:db8::1", "2001:0DB8:0:0:0:0:0:1"],
        "uri" | "url" | "iri" | "uri-reference" | "iri-reference" => &[
            "https://example.invalid/a",
            "https://example.invalid",
            "HTTPS://Example.invalid:443/a/../b%20c?q=a+b&q=%C3%A9#top",
        ],
        "uuid" => &[
            "3f2b8c1e-5d4a-4e6f-9a7b-1c2d3e4f5a6b",
            "3F2B8C1E-5D4A-4E6F-9A7B-1C2D3E4F5A6B",
            "00000000-0000-0000-0000-000000000000",
        ],
        "byte" | "base64" => &["aGVsbG8=", "+/+/", "YQ==", ""],
        "json-pointer" => &["/a", "", "/a~1b/0"],
        "regex" => &["a+", "^.$", r"\w+", r"\d", "a*"],
        _ => &[],
    }
}
