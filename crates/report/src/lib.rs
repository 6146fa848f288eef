//! Renders the events and reports of parity.
