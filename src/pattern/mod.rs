//! Java's date patterns, number patterns and regular expressions.
