use serde::{Deserialize, Serialize};

/// An image at the place of a difference, for a report to show.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Picture {
    /// By the bytes, whatever the server called it.
    pub mime_type: String,
    pub width: u32,
    pub height: u32,
    /// In Base64.
    pub data: String,
    /// The box around the pixels that differ: x, y, width and height.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changed: Option<[u32; 4]>,
}

impl Picture {
    pub fn new(mime_type: String, width: u32, height: u32, data: String) -> Self {
        Self {
            mime_type,
            width,
            height,
            data,
            changed: None,
        }
    }
}
