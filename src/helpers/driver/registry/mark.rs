//! A mark on a module that we loaded, by which we can tell it from a later one at the same handle.
//!
//! Only PTX gives the types of an `extern "C"` kernel, and the driver cannot confirm them. So a
//! launch is refused on those types only while the mark is there.

use std::ffi::CString;
use std::hash::{DefaultHasher, Hasher};

use super::handle::{Owner, Queries};
use crate::helpers::driver::query::newer_functions::{kernel_set_attribute, module_enumerate_functions};
use crate::helpers::driver::query::{device, stream};
use crate::helpers::image::{Image, Kind};
use crate::raw::*;

/// A hint that only cluster launches read. Its default spreads blocks too, so it changes nothing.
const HINT: CUfunction_attribute = CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE;
const SPREAD: u32 = CU_CLUSTER_SCHEDULING_POLICY_SPREAD.0;
const FIRST_SM_WITH_HINT: u32 = 90;

/// The mark.
pub enum Mark {
    /// A one-byte variable that we added to the PTX.
    Variable(CString),
    /// The hint, set on this function for this device.
    Hint(usize, CUdevice),
}

impl Mark {
    /// Whether code for this thread's GPU can have the hint, which costs less than the variable.
    pub fn can_hint(sm: Option<u32>) -> bool {
        sm >= Some(FIRST_SM_WITH_HINT)
            && module_enumerate_functions().is_ok()
            && !stream::current_context().is_null()
    }

    /// Sets the hint on a new module or library, if its image has PTX and its GPU has the hint.
    ///
    /// # Safety
    /// `owner` was just loaded from `image`.
    pub unsafe fn hint(owner: Owner, image: &Image, sm: Option<u32>) -> Option<Self> {
        let codes = image.codes();
        // Asking about a library that has no code for this GPU would be a failed call.
        let runs = codes.iter().any(|code| sm.is_some_and(|sm| code.may_run_on(sm)));
        codes.iter().find(|code| code.kind == Kind::Ptx).filter(|_| runs && Self::can_hint(sm))?;
        let gpu = device::current_handle()?;
        // SAFETY: the owner is loaded, so its functions are alive.
        unsafe {
            let function = *owner.functions().ok()?.first()?;
            let code = match owner.is_library {
                true => kernel_set_attribute().ok()?(HINT, SPREAD as i32, function, gpu),
                false => cuFuncSetAttribute(function, HINT, SPREAD as i32),
            };
            (code == CUDA_SUCCESS).then_some(Self::Hint(function.addr(), gpu))
        }
    }

    /// A copy of `ptx`, which ends in a NUL, with the variable added. The name is a hash of the
    /// text, so the driver's cache still serves the next run. None if no kernel would need it.
    pub fn added_to(ptx: &[u8]) -> Option<(Vec<u8>, Self)> {
        const ENTRY: &[u8] = b".entry";
        let text = ptx.split(|&byte| byte == 0).next()?;
        let after_entry = |at: usize| Some(text[at..].strip_prefix(ENTRY)?.trim_ascii_start());
        (0..text.len()).filter_map(after_entry).find(|name| !name.starts_with(b"_Z"))?;
        let mut hash = DefaultHasher::new();
        hash.write(text);
        let name = format!("__cudrv_{:016x}", hash.finish());
        let declaration = format!("\n.visible .global .u8 {name};\n\0");
        let mut marked = Vec::new();
        marked.try_reserve_exact(text.len() + declaration.len()).ok()?;
        marked.extend_from_slice(text);
        marked.extend_from_slice(declaration.as_bytes());
        Some((marked, Self::Variable(CString::new(name).ok()?)))
    }

    /// Whether `owner` still has the mark.
    ///
    /// # Safety
    /// `owner` is loaded.
    pub unsafe fn holds(&self, owner: Owner) -> bool {
        // SAFETY: `owner` is loaded, and the function is used only if the owner lists it.
        unsafe {
            match self {
                Self::Variable(name) => owner.global(name).is_ok(),
                Self::Hint(marked, gpu) => {
                    let function =
                        owner.functions().unwrap_or_default().into_iter().find(|it| it.addr() == *marked);
                    function.is_some_and(|function| {
                        Queries::new(function, owner.is_library).attribute(HINT, *gpu) == Ok(SPREAD)
                    })
                }
            }
        }
    }
}
