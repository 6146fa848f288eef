//! Tests MCP servers, and shows where their implementations differ.
