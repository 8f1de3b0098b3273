//! The allocator of this test program. It counts each thread's memory, and can run out on demand.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

#[derive(Clone, Copy, Debug, Default)]
pub struct Memory {
    /// The bytes still in use.
    pub held: isize,
    /// The most bytes in use at once.
    pub peak: isize,
    pub allocations: usize,
}

thread_local! {
    static MEMORY: Cell<Memory> = const { Cell::new(Memory { held: 0, peak: 0, allocations: 0 }) };
    static LARGEST: Cell<usize> = const { Cell::new(usize::MAX) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn count(bytes: isize) {
    let Memory { held, peak, allocations } = MEMORY.get();
    MEMORY.set(Memory {
        held: held + bytes,
        peak: peak.max(held + bytes),
        allocations: allocations + usize::from(bytes > 0),
    });
}

// SAFETY: every block comes from `System` and goes back to it, with the same layout.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() > LARGEST.get() {
            return std::ptr::null_mut();
        }
        count(layout.size() as isize);
        // SAFETY: the caller promises a size above 0, which is all that `System` asks.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: `alloc` had this block from `System`, with this layout.
        unsafe { System.dealloc(block, layout) }
    }
}

/// What `work` gives, and the memory that it takes on this thread.
pub fn measure<T>(work: impl FnOnce() -> T) -> (T, Memory) {
    MEMORY.take();
    (work(), MEMORY.get())
}

/// Runs `work` while no block of more than `largest` bytes can be had.
pub fn with_little<T>(largest: usize, work: impl FnOnce() -> T) -> T {
    LARGEST.set(largest);
    let result = work();
    LARGEST.set(usize::MAX);
    result
}
