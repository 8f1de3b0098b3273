//! The executable and the libraries that the process has loaded.

use std::ffi::{CStr, OsStr, c_int, c_void};
use std::mem::zeroed;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::ptr::null_mut;
use std::sync::OnceLock;

use super::state::between_forks;

/// An address, in terms of the file that it was loaded from.
pub struct Place {
    /// The file, as the loader opened it.
    pub path: PathBuf,
    /// What the loader added to the file's addresses.
    pub bias: usize,
    /// The addresses of the segment that holds it.
    segment: Range<usize>,
    /// The segment's `PF_*` flags.
    flags: u32,
}

/// The place of this library's own code.
pub fn own() -> Option<&'static Place> {
    static OWN: OnceLock<Option<Place>> = OnceLock::new();
    OWN.get_or_init(|| place(own as *const () as usize)).as_ref()
}

/// Whether this address is in this library's own code.
pub fn is_own(address: usize) -> bool {
    own().is_some_and(|own| own.segment.contains(&address))
}

/// Whether this is constant data of a loaded file.
pub fn is_read_only(address: usize) -> bool {
    place(address).is_some_and(|place| place.flags & libc::PF_W == 0)
}

/// None for the heap, a stack or any other mapping.
pub fn place(address: usize) -> Option<Place> {
    unsafe extern "C" fn visit(object: *mut libc::dl_phdr_info, _: usize, search: *mut c_void) -> c_int {
        // SAFETY: the loader describes a live object, and `search` is the pair below.
        let (object, (address, found), segments) = unsafe {
            let segments = std::slice::from_raw_parts((*object).dlpi_phdr, (*object).dlpi_phnum.into());
            (&*object, &mut *search.cast::<(usize, Option<Place>)>(), segments)
        };
        let offset = (*address as u64).wrapping_sub(object.dlpi_addr);
        let holder = segments.iter().find(|segment| {
            segment.p_type == libc::PT_LOAD && offset.wrapping_sub(segment.p_vaddr) < segment.p_memsz
        });
        *found = holder.map(|segment| Place {
            // SAFETY: the name ends in NUL.
            path: OsStr::from_bytes(unsafe { CStr::from_ptr(object.dlpi_name) }.to_bytes()).into(),
            bias: object.dlpi_addr as usize,
            segment: (object.dlpi_addr + segment.p_vaddr) as usize
                ..(object.dlpi_addr + segment.p_vaddr + segment.p_memsz) as usize,
            flags: segment.p_flags,
        });
        found.is_some().into()
    }
    let mut search = (address, None::<Place>);
    // SAFETY: `visit` takes this pair.
    between_forks(|| _ = unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut search).cast()) });
    let mut place = search.1?;
    // The executable has no name here.
    let is_executable = place.path.as_os_str().is_empty();
    place.path =
        if is_executable { std::env::current_exe() } else { std::path::absolute(&place.path) }.ok()?;
    Some(place)
}

/// Makes the loader pass over these functions of ours, as it does any symbol whose value is 0.
///
/// Programs use `dlsym` to ask what the driver has. Where the table cannot be written, the
/// functions stay, and return an error.
pub fn hide_exports(functions: &[*mut c_void]) {
    const RTLD_DL_SYMENT: c_int = 1;
    let symbol = |function: &*mut c_void| {
        let mut symbol = null_mut();
        // SAFETY: both outputs are live locals, and all zeros is a `Dl_info`.
        unsafe { libc::dladdr1(*function, &mut zeroed(), &mut symbol, RTLD_DL_SYMENT) };
        (!symbol.is_null()).then_some(symbol.cast::<libc::Elf64_Sym>())
    };
    let mut symbols: Vec<_> = functions.iter().filter_map(symbol).collect();
    symbols.sort_unstable();
    let (Some(&first), Some(&last)) = (symbols.first(), symbols.last()) else { return };
    let Some(Place { flags, .. }) = place(first as usize) else { return };
    let bits = [(libc::PF_R, libc::PROT_READ), (libc::PF_W, libc::PROT_WRITE), (libc::PF_X, libc::PROT_EXEC)];
    let protection = bits.iter().filter(|(flag, _)| flags & flag != 0).fold(0, |all, (_, bit)| all | bit);
    // SAFETY: the pages hold our own symbol table, and lose no permission at any point.
    unsafe {
        let start = first as usize & !(libc::sysconf(libc::_SC_PAGESIZE) as usize - 1);
        let length = last.add(1) as usize - start;
        if libc::mprotect(start as *mut c_void, length, protection | libc::PROT_WRITE) == 0 {
            symbols.into_iter().for_each(|symbol| (*symbol).st_value = 0);
            libc::mprotect(start as *mut c_void, length, protection);
        }
    }
}
