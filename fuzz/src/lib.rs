//! The properties that the fuzz targets test.

#[path = "../../tests/image/invariants.rs"]
pub mod invariants;
