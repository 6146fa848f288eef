//! The raw JSON-RPC client of parity.
