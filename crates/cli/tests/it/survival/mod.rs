//! Hostile servers, files and machines. Each ends in a verdict that names its cause, beside a
//! healthy server that finishes.

mod disk;
mod files;
mod harness;
mod http;
mod killed;
mod limits;
mod ports;
mod processes;
mod schemas;
mod stdio;
mod yaml;
