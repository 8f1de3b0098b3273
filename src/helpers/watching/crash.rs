//! A driver call that was in progress when its process died.

use super::launch::RecordedKernel;
use super::record::{InProgress, Words};
use crate::helpers::error::counted;

/// What can be said with no evidence against the call's arguments. `kernel` is that of a launch.
pub fn words(call: &InProgress, kernel: Option<&RecordedKernel>) -> Words {
    let (what, fix) = match kernel {
        Some(kernel) => {
            let takes = kernel
                .facts
                .layout
                .as_ref()
                .map(|all| format!(", which takes {}", counted(all.len(), "parameter")));
            (
                format!("\nthe launch is of {kernel}{}", takes.unwrap_or_default()),
                "check the number of arguments, and that the function's module and the stream are still alive",
            )
        }
        None if call.symbol.starts_with("cuMemcpy") && call.detail > 0 => {
            let sides = [("HtoD", "its source"), ("DtoH", "its destination"), ("", "one side")];
            let side = sides.iter().find(|(mark, _)| call.symbol.contains(mark)).map_or("", |(_, side)| side);
            (
                format!(
                    "\nthe copy is {}, and {side} must be that much host memory",
                    counted(call.detail as usize, "byte")
                ),
                "check the size, that the host side is live host memory, and that the destination comes first",
            )
        }
        None => {
            (String::new(), "check that each pointer and handle in the call is initialised and still alive")
        }
    };
    Words::new(
        format!("a bad memory access ended the process while this call was in progress{what}"),
        format!("{fix}\nanother thread may have been the one that crashed; a debugger shows which"),
    )
}
