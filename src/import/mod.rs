//! Readers of timer files and BPMN.
