//! What editors ask, answered as plain data.
