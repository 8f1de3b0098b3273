//! The number of single-precision cores in one multiprocessor, which no CUDA call reports.

/// The cores of a compute capability. One that is newer than the table gets the newest figure.
pub fn per_multiprocessor(major: i32, minor: i32) -> i32 {
    match (major, minor) {
        (..=1, _) => 8,
        (2, 0) => 32,
        (2, _) => 48,
        (3, _) => 192,
        (6, 0) | (7, _) | (8, 0) => 64,
        _ => 128,
    }
}
