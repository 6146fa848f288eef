//! Hostile servers, files and machines.

mod killed;
mod ports;
