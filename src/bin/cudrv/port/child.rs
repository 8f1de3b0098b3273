//! Runs a program as if we were not in between.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::fd::AsRawFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::SeqCst;

use rustix::fs::{MemfdFlags, memfd_create};

use super::process::print_error;

const STOPPING: [c_int; 4] = [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM];

static CHILD: AtomicI32 = AtomicI32::new(0);
static RECEIVED: AtomicI32 = AtomicI32::new(0);

extern "C" fn pass_on(signal: c_int, details: &libc::siginfo_t, _: *mut c_void) {
    RECEIVED.store(signal, SeqCst);
    let child = CHILD.load(SeqCst);
    // The terminal's keys reach the whole group, and a second signal would cut make's clean-up short.
    if child != 0 && (details.si_code != libc::SI_KERNEL || signal == libc::SIGHUP) {
        // SAFETY: kill is async-signal-safe, and touches no memory.
        unsafe { libc::kill(child, signal) };
    }
}

/// Sets the action of each stopping signal that is not ignored, as under nohup.
fn on_stopping_signals(handler: libc::sighandler_t) {
    for signal in STOPPING {
        // SAFETY: all zeros is a sigaction, and the handler is the default or has the form that SA_SIGINFO needs.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action);
            if action.sa_sigaction != libc::SIG_IGN {
                (action.sa_sigaction, action.sa_flags) = (handler, libc::SA_SIGINFO | libc::SA_RESTART);
                libc::sigaction(signal, &action, std::ptr::null_mut());
            }
        }
    }
}

/// Gives a shell's status. A signal that stops the program through us stops us too.
pub fn run(command: &mut Command) -> io::Result<u8> {
    // With this hook std starts the program by execvp, which gives a script that has no `#!` to the shell.
    // SAFETY: prctl is async-signal-safe, and the default action needs no handler.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            Ok(())
        });
        // If it were ignored, there would be no status to wait for.
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
    }
    on_stopping_signals(pass_on as *const () as libc::sighandler_t);
    let status = command.spawn().and_then(|mut child| {
        CHILD.store(child.id() as i32, SeqCst);
        if let early @ 1.. = RECEIVED.load(SeqCst) {
            // SAFETY: kill touches no memory.
            unsafe { libc::kill(child.id() as i32, early) };
        }
        child.wait()
    });
    CHILD.store(0, SeqCst);
    on_stopping_signals(libc::SIG_DFL);
    let status = status?;
    if let Some(signal) = status.signal().filter(|signal| *signal == RECEIVED.load(SeqCst)) {
        // SAFETY: raise touches no memory.
        unsafe { libc::raise(signal) };
    }
    Ok(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8)
}

/// Whether we have been asked to stop.
pub fn was_interrupted() -> bool {
    RECEIVED.load(SeqCst) != 0
}

/// Replaces this process, or else gives a shell's status for the failure.
pub fn exec(command: &mut Command) -> u8 {
    let why = command.exec();
    cannot_run(command, &why)
}

/// Says why a program did not start, and gives a shell's status for that.
pub fn cannot_run(command: &Command, why: &io::Error) -> u8 {
    print_error(format!("cudrv port: cannot run {}: {why}\n", command.get_program().display()));
    if why.kind() == ErrorKind::NotFound { 127 } else { 126 }
}

/// A file for a program to write to. It is in memory, so an interrupted build leaves nothing behind.
pub struct MemoryFile(pub File);

impl MemoryFile {
    pub fn new() -> io::Result<Self> {
        Ok(Self(memfd_create(c"cudrv-port", MemfdFlags::CLOEXEC)?.into()))
    }

    /// By which other processes can open it, while this one lives.
    pub fn path(&self) -> PathBuf {
        // In a PID namespace, /proc may know this process by another number.
        std::fs::canonicalize("/proc/self").unwrap_or_default().join(format!("fd/{}", self.0.as_raw_fd()))
    }

    pub fn content(&self) -> io::Result<Vec<u8>> {
        let mut content = vec![0; self.0.metadata()?.len() as usize];
        std::os::unix::fs::FileExt::read_exact_at(&self.0, &mut content, 0)?;
        Ok(content)
    }
}
