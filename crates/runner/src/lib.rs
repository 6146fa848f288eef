//! Plans, runs and judges cases for parity.
