//! The MCP protocol rules of parity.
