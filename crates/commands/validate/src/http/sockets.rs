//! Where a local port is bound, as Linux tells it. See proc_net(5).

use std::fs;
use std::net::IpAddr;

const LISTENING: &str = "0A";

/// `None` where the system does not tell.
pub(super) fn bound_to(port: u16) -> Option<Vec<IpAddr>> {
    let tables = ["/proc/net/tcp", "/proc/net/tcp6"].map(fs::read_to_string);
    let rows = tables.iter().flatten().flat_map(|table| table.lines());
    let addresses: Vec<_> = rows.filter_map(|row| listener(row, port)).collect();
    (!addresses.is_empty()).then_some(addresses)
}

fn listener(row: &str, port: u16) -> Option<IpAddr> {
    let mut fields = row.split_whitespace();
    let (address, own_port) = fields.nth(1)?.split_once(':')?;
    if fields.nth(1)? != LISTENING || u16::from_str_radix(own_port, 16).ok()? != port {
        return None;
    }
    let mut bytes = Vec::new();
    for start in (0..address.len()).step_by(8) {
        let word = u32::from_str_radix(address.get(start..start + 8)?, 16).ok()?;
        bytes.extend(word.to_ne_bytes());
    }
    match <[u8; 4]>::try_from(bytes) {
        Ok(short) => Some(short.into()),
        Err(long) => Some(<[u8; 16]>::try_from(long).ok()?.into()),
    }
}

#[cfg(all(test, target_endian = "little"))]
mod tests {
    use super::*;

    #[test]
    fn only_listeners_on_the_port_count() {
        let found = |local: &str, state: &str| {
            let row = format!("   0: {local} 00000000:0000 {state} 00000000:00000000");
            listener(&row, 8080).map(|address| address.to_string())
        };
        assert_eq!(found("0100007F:1F90", "0A").unwrap(), "127.0.0.1");
        assert_eq!(found("00000000:1F90", "0A").unwrap(), "0.0.0.0");
        let loopback = "00000000000000000000000001000000:1F90";
        assert_eq!(found(loopback, "0A").unwrap(), "::1");
        assert_eq!(found("00000000:1F91", "0A"), None);
        assert_eq!(found("00000000:1F90", "01"), None);
    }
}
