//! Normalises, groups and classifies answers and schemas for parity.
