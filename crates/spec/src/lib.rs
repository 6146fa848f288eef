//! Loads the configs and specs of parity, and checks expectations.
