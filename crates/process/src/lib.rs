//! Prepares, launches, watches and stops process trees for parity.
