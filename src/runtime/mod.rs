//! The state machine, and the in-memory runtime around it.
