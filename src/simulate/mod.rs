//! Scenarios played on a virtual clock.
