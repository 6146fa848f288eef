//! Writes first configs and specs: `parity init` from a live server, and `parity record` from traffic.

pub mod init;
pub mod record;
