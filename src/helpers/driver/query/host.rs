//! Looking at the process's own memory where a plain read might crash.

/// The memory there cannot be read.
pub struct Unreadable;

/// Whether the byte at `address` can be read; none where the system does not say.
pub fn can_read(address: usize) -> Option<bool> {
    read::<1>(address).map(|bytes| bytes.is_ok())
}

/// Has the system copy the bytes at `address`; none where it will not.
#[cfg(target_os = "linux")]
pub fn read<const SIZE: usize>(address: usize) -> Option<Result<[u8; SIZE], Unreadable>> {
    let mut bytes = [0; SIZE];
    let to = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: SIZE };
    let from = libc::iovec { iov_base: address as *mut libc::c_void, iov_len: SIZE };
    let verdict = |copied: isize| match copied {
        0.. => Some(copied as usize == SIZE),
        _ => (std::io::Error::last_os_error().raw_os_error() == Some(libc::EFAULT)).then_some(false),
    };
    // SAFETY: the bytes written are a live local, the system checks the source, and the pipe is our own.
    let is_whole = unsafe {
        verdict(libc::process_vm_readv(libc::getpid(), &to, 1, &from, 1, 0)).or_else(|| {
            // Sandboxes and emulators refuse that call.
            let mut ends = [0; 2];
            (libc::pipe2(ends.as_mut_ptr(), libc::O_CLOEXEC) == 0).then_some(())?;
            let written = verdict(libc::write(ends[1], from.iov_base, SIZE));
            let is_whole =
                written.map(|whole| whole && libc::read(ends[0], to.iov_base, SIZE) == SIZE as isize);
            ends.iter().for_each(|&end| _ = libc::close(end));
            is_whole
        })
    }?;
    Some(if is_whole { Ok(bytes) } else { Err(Unreadable) })
}

/// Has the system copy the bytes at `address`.
#[cfg(windows)]
pub fn read<const SIZE: usize>(address: usize) -> Option<Result<[u8; SIZE], Unreadable>> {
    use windows_sys::Win32::System::Diagnostics::Debug::ReadProcessMemory;
    use windows_sys::Win32::System::Threading::GetCurrentProcess;
    let mut bytes = [0; SIZE];
    // SAFETY: the bytes written are a live local, and the system checks the source.
    let is_whole = unsafe {
        ReadProcessMemory(GetCurrentProcess(), address as _, bytes.as_mut_ptr().cast(), SIZE, &mut 0)
    } != 0;
    Some(if is_whole { Ok(bytes) } else { Err(Unreadable) })
}

/// This system has no safe way to read.
#[cfg(not(any(target_os = "linux", windows)))]
pub fn read<const SIZE: usize>(_: usize) -> Option<Result<[u8; SIZE], Unreadable>> {
    None
}

/// Whether it is sure that the process has nothing at `address`, not even a reservation.
pub fn is_vacant(address: usize) -> bool {
    #[cfg(target_os = "linux")]
    // SAFETY: the page is only looked up, and the one byte written is a live temporary.
    return unsafe {
        let page = libc::sysconf(libc::_SC_PAGESIZE) as usize;
        libc::mincore((address - address % page) as _, 1, &mut 0) != 0
            && std::io::Error::last_os_error().raw_os_error() == Some(libc::ENOMEM)
    };
    #[cfg(not(target_os = "linux"))]
    {
        let _ = address;
        false
    }
}
