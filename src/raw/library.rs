//! The system's dynamic loader.

use std::ffi::{CString, c_void};
use std::path::PathBuf;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicPtr, Ordering};

static HANDLE: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());

/// The system's handle of the driver's library, which is never closed.
#[derive(Clone, Copy)]
pub(super) struct Library(NonNull<c_void>);

/// The driver, loaded on the first call; or the system's reason why it does not load.
///
/// Takes no lock of its own, so neither a `fork` nor a constructor can find one held.
pub(super) fn driver() -> Result<Library, String> {
    if let Some(handle) = NonNull::new(HANDLE.load(Ordering::Acquire)) {
        return Ok(Library(handle));
    }
    // Threads that race here get the same handle from the system, and none ever closes it.
    let library = Library::open()?;
    HANDLE.store(library.0.as_ptr(), Ordering::Release);
    Ok(library)
}

/// Whether [`driver`] has succeeded yet. Loads nothing.
#[cfg(feature = "helpers")]
pub(crate) fn is_loaded() -> bool {
    !HANDLE.load(Ordering::Acquire).is_null()
}

/// Gives the address of an exact symbol.
#[cfg(feature = "run")]
type Finder = fn(&str) -> Option<NonNull<c_void>>;

#[cfg(feature = "run")]
static FINDER: std::sync::OnceLock<Finder> = std::sync::OnceLock::new();

/// Makes `handle` the driver, for a library that is itself named libcuda.so.1. `find` then stands in
/// for `dlsym`, whose lock another thread may hold while it waits for this one.
///
/// # Safety
///
/// `handle` comes from the system's loader and is never closed, and `find` answers as `dlsym` would.
/// No entry point has been called yet.
#[cfg(feature = "run")]
#[cfg_attr(not(all(unix, target_env = "gnu")), allow(dead_code, reason = "`cudrv run` needs glibc"))]
pub(crate) unsafe fn adopt(handle: NonNull<c_void>, find: Finder) {
    HANDLE.store(handle.as_ptr(), Ordering::Release);
    let _ = FINDER.set(find);
}

#[cfg(unix)]
impl Library {
    fn open() -> Result<Self, String> {
        // WSL mounts the driver here, and not every distribution tells the loader.
        const WSL: &std::ffi::CStr = c"/usr/lib/wsl/lib/libcuda.so.1";
        let open = |name: &std::ffi::CStr| {
            // SAFETY: the name ends in NUL, and the driver's initialisers ask nothing of us.
            let handle = unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_NOW | libc::RTLD_LOCAL) };
            NonNull::new(handle).map(Self).ok_or_else(take_dlerror)
        };
        open(c"libcuda.so.1").or_else(|reason| open(WSL).map_err(|_| reason))
    }

    pub(super) fn lookup(self, name: &str) -> Option<NonNull<c_void>> {
        #[cfg(feature = "run")]
        if let Some(find) = FINDER.get() {
            return find(name);
        }
        let name = CString::new(name).ok()?;
        // SAFETY: the handle is open and the name ends in NUL.
        let address = NonNull::new(unsafe { libc::dlsym(self.0.as_ptr(), name.as_ptr()) });
        if address.is_none() {
            // Or the program's next `dlerror` would report our failure.
            take_dlerror();
        }
        address
    }

    #[inline]
    pub(super) fn path(self) -> Option<PathBuf> {
        use std::ffi::{CStr, OsStr};
        use std::os::unix::ffi::OsStrExt;

        let inside = self.lookup("cuInit")?;
        // SAFETY: `Dl_info` is four pointers, which may be null. The name that `dladdr` gives ends
        // in NUL and lives as long as the library.
        let name = unsafe {
            let mut info: libc::Dl_info = std::mem::zeroed();
            if libc::dladdr(inside.as_ptr(), &mut info) == 0 || info.dli_fname.is_null() {
                return None;
            }
            CStr::from_ptr(info.dli_fname)
        };
        Some(OsStr::from_bytes(name.to_bytes()).into())
    }
}

#[cfg(unix)]
fn take_dlerror() -> String {
    // SAFETY: the text is this thread's own, ends in NUL, and is copied before the next call.
    unsafe {
        match NonNull::new(libc::dlerror()) {
            Some(text) => std::ffi::CStr::from_ptr(text.as_ptr()).to_string_lossy().into_owned(),
            None => "libcuda.so.1: the system gave no reason".to_owned(),
        }
    }
}

#[cfg(windows)]
#[link(name = "kernel32")]
unsafe extern "system" {
    fn LoadLibraryExA(name: *const std::ffi::c_char, file: *mut c_void, flags: u32) -> *mut c_void;
    fn GetProcAddress(module: *mut c_void, name: *const std::ffi::c_char) -> *mut c_void;
    fn GetModuleFileNameW(module: *mut c_void, path: *mut u16, capacity: u32) -> u32;
}

#[cfg(windows)]
impl Library {
    fn open() -> Result<Self, String> {
        // The program's directory and System32, but not the working directory or PATH.
        const LOAD_LIBRARY_SEARCH_DEFAULT_DIRS: u32 = 0x1000;
        // SAFETY: the name ends in NUL, and the driver's initialisers ask nothing of us.
        let handle = unsafe {
            LoadLibraryExA(c"nvcuda.dll".as_ptr(), ptr::null_mut(), LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
        };
        let reason = || format!("nvcuda.dll: {}", std::io::Error::last_os_error());
        NonNull::new(handle).map(Self).ok_or_else(reason)
    }

    pub(super) fn lookup(self, name: &str) -> Option<NonNull<c_void>> {
        let name = CString::new(name).ok()?;
        // SAFETY: the handle is open and the name ends in NUL.
        NonNull::new(unsafe { GetProcAddress(self.0.as_ptr(), name.as_ptr()) })
    }

    #[inline]
    pub(super) fn path(self) -> Option<PathBuf> {
        const LONGEST_PATH: u32 = 32_768;
        let mut path = vec![0; LONGEST_PATH as usize];
        // SAFETY: the handle is open and the buffer has the stated capacity.
        let length = unsafe { GetModuleFileNameW(self.0.as_ptr(), path.as_mut_ptr(), LONGEST_PATH) };
        (length > 0).then(|| String::from_utf16_lossy(&path[..length as usize]).into())
    }
}
