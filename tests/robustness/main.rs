//! No input crashes duetime, hangs it or exhausts its memory, and files read as people save them.

#[path = "../../fuzz/properties/mod.rs"]
mod properties;

mod replay;
