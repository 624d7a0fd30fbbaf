//! The timer compiler.
