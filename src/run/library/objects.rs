//! The executable and the libraries that the process has loaded.

use std::ffi::{CStr, OsStr, c_int, c_void};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

/// How many threads are in `fork`, and how many hold the loader's list of objects.
static FORKING: AtomicUsize = AtomicUsize::new(0);
static LISTING: AtomicUsize = AtomicUsize::new(0);

/// An address, in terms of the file that it was loaded from.
pub struct Place {
    /// The file, as the loader opened it.
    pub path: PathBuf,
    /// What the loader added to the file's addresses.
    pub bias: usize,
    /// The addresses of the segment that holds it.
    pub segment: Range<usize>,
    /// The segment's `PF_*` flags.
    pub flags: u32,
    /// The file's `.eh_frame_hdr`, and the rest of the segment that holds it.
    pub unwind_index: Option<Range<usize>>,
}

/// Makes `fork` wait for [`place`]. A child would inherit the loader's lock, and hang in its first `dlopen`.
pub extern "C" fn before_fork() {
    const PATIENCE: Duration = Duration::from_secs(1);
    FORKING.fetch_add(1, SeqCst);
    let began = Instant::now();
    while LISTING.load(SeqCst) != 0 && began.elapsed() < PATIENCE {
        std::thread::yield_now();
    }
}

pub extern "C" fn in_parent() {
    FORKING.fetch_sub(1, SeqCst);
}

pub fn in_child() {
    FORKING.store(0, SeqCst);
    LISTING.store(0, SeqCst);
}

/// The place of this library's own code.
pub fn own() -> Option<&'static Place> {
    static OWN: OnceLock<Option<Place>> = OnceLock::new();
    OWN.get_or_init(|| place(place as *const () as usize)).as_ref()
}

/// Whether this address is in this library's own code.
pub fn is_own(address: usize) -> bool {
    own().is_some_and(|own| own.segment.contains(&address))
}

/// None for the heap, a stack or any other mapping, and while another thread forks.
pub fn place(address: usize) -> Option<Place> {
    unsafe extern "C" fn visit(object: *mut libc::dl_phdr_info, _: usize, search: *mut c_void) -> c_int {
        // SAFETY: the loader describes a live object, and `search` is the pair below.
        let (object, (address, found), segments) = unsafe {
            let segments = std::slice::from_raw_parts((*object).dlpi_phdr, (*object).dlpi_phnum.into());
            (&*object, &mut *search.cast::<(usize, Option<Place>)>(), segments)
        };
        let range = |segment: &libc::Elf64_Phdr| {
            let start = object.dlpi_addr.wrapping_add(segment.p_vaddr) as usize;
            start..start + segment.p_memsz as usize
        };
        let holder =
            |address| segments.iter().find(|it| it.p_type == libc::PT_LOAD && range(it).contains(&address));
        let index = || range(segments.iter().find(|it| it.p_type == libc::PT_GNU_EH_FRAME)?).next();
        *found = holder(*address).map(|segment| Place {
            // SAFETY: the name ends in NUL.
            path: OsStr::from_bytes(unsafe { CStr::from_ptr(object.dlpi_name) }.to_bytes()).into(),
            bias: object.dlpi_addr as usize,
            segment: range(segment),
            flags: segment.p_flags,
            unwind_index: index().and_then(|start| Some(start..range(holder(start)?).end)),
        });
        found.is_some().into()
    }
    let mut search = (address, None::<Place>);
    LISTING.fetch_add(1, SeqCst);
    if FORKING.load(SeqCst) == 0 {
        // SAFETY: `visit` takes this pair.
        unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut search).cast()) };
    }
    let _ = LISTING.fetch_update(SeqCst, SeqCst, |count| count.checked_sub(1));
    let mut place = search.1?;
    // The executable has no name here.
    let is_executable = place.path.as_os_str().is_empty();
    let path = if is_executable { std::env::current_exe() } else { std::path::absolute(&place.path) };
    place.path = path.unwrap_or(place.path);
    Some(place)
}

/// What `dladdr1` gives for one of its `RTLD_DL_*` requests.
pub fn loader_entry(address: *const c_void, request: c_int) -> Option<*mut c_void> {
    let mut entry = std::ptr::null_mut();
    // SAFETY: both outputs are live locals, and all zeros is a `Dl_info`.
    unsafe { libc::dladdr1(address, &mut std::mem::zeroed(), &mut entry, request) };
    (!entry.is_null()).then_some(entry)
}

/// The exported symbol that starts at this address.
pub fn symbol_at(address: *mut c_void) -> Option<String> {
    // SAFETY: all zeros is a `Dl_info`, and a name that dladdr gives ends in NUL.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        let is_there = libc::dladdr(address, &mut info) != 0 && info.dli_saddr == address;
        (is_there && !info.dli_sname.is_null())
            .then(|| CStr::from_ptr(info.dli_sname).to_string_lossy().into())
    }
}

/// Makes the loader pass over these functions of one library, as it does any symbol whose value is 0.
///
/// Programs use `dlsym` to ask what the driver has. Where the table cannot be written, the functions stay.
pub fn hide_exports(functions: &[*mut c_void]) {
    const RTLD_DL_SYMENT: c_int = 1;
    let symbol =
        |function: &*mut c_void| Some(loader_entry(*function, RTLD_DL_SYMENT)?.cast::<libc::Elf64_Sym>());
    let mut symbols: Vec<_> = functions.iter().filter_map(symbol).collect();
    symbols.sort_unstable();
    let (Some(&first), Some(&last)) = (symbols.first(), symbols.last()) else { return };
    let Some(Place { flags, segment, .. }) = place(first as usize) else { return };
    let bits = [(libc::PF_R, libc::PROT_READ), (libc::PF_W, libc::PROT_WRITE), (libc::PF_X, libc::PROT_EXEC)];
    let protection = bits.iter().filter(|(flag, _)| flags & flag != 0).fold(0, |all, (_, bit)| all | bit);
    // SAFETY: the pages hold one symbol table, and lose no permission at any point.
    unsafe {
        let start = first as usize & !(libc::sysconf(libc::_SC_PAGESIZE) as usize - 1);
        let length = last.add(1) as usize - start;
        if segment.contains(&(last as usize))
            && libc::mprotect(start as *mut c_void, length, protection | libc::PROT_WRITE) == 0
        {
            symbols.into_iter().for_each(|symbol| (*symbol).st_value = 0);
            libc::mprotect(start as *mut c_void, length, protection);
        }
    }
}
