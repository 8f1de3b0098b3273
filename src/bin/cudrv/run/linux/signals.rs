//! Stands between the program and whoever started us, so that its signals and its end are its own.

use std::ffi::c_int;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::mem::zeroed;
use std::os::fd::AsRawFd;
use std::os::unix::process::{CommandExt, parent_id};
use std::process::{self, Child, Command, ExitStatus, Stdio};
use std::ptr::null_mut;
use std::sync::OnceLock;

/// These stop the whole process group, so they need no help from us.
const JOB_CONTROL: [c_int; 3] = [libc::SIGTSTP, libc::SIGTTIN, libc::SIGTTOU];

/// What we inherited, and Rust's runtime changes before `main`.
#[derive(Clone, Copy)]
struct Inherited {
    on_broken_pipe: libc::sighandler_t,
    /// For stdin, stdout and stderr.
    is_closed: [bool; 3],
}

static INHERITED: OnceLock<Inherited> = OnceLock::new();

#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = {
    extern "C" fn note_inherited() {
        // SAFETY: all zeros is a sigaction, and both calls only read.
        INHERITED.get_or_init(|| unsafe {
            let mut action: libc::sigaction = zeroed();
            libc::sigaction(libc::SIGPIPE, null_mut(), &mut action);
            let is_closed = [0, 1, 2].map(|stream| libc::fcntl(stream, libc::F_GETFD) < 0);
            Inherited { on_broken_pipe: action.sa_sigaction, is_closed }
        });
    }
    note_inherited
};

/// Passes on the signals that were sent to us alone.
pub struct Relay {
    waited_for: libc::sigset_t,
    original_mask: libc::sigset_t,
    original_on_child: libc::sighandler_t,
    /// Another member of our process group. A signal that it got too has reached the program already.
    witness: Option<Child>,
}

impl Relay {
    /// Blocks the signals in this thread, and so in the threads that it starts later.
    pub fn new() -> Self {
        let waited_for = set_of((1..=libc::SIGRTMAX()).filter(|signal| !JOB_CONTROL.contains(signal)));
        let mut original_mask = set_of([]);
        // SAFETY: both sets are live, and the default action needs no handler.
        let original_on_child = unsafe {
            libc::pthread_sigmask(libc::SIG_BLOCK, &waited_for, &mut original_mask);
            // If it were ignored, there would be no exit status to wait for.
            libc::signal(libc::SIGCHLD, libc::SIG_DFL)
        };
        // Under another name, so that a signal to every process named cudrv is passed on.
        let mut witness = Command::new("/proc/self/exe");
        witness.arg0("witness").args(["run", "--signal-witness"]);
        let witness = witness.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok();
        Self { waited_for, original_mask, original_on_child, witness }
    }

    /// Runs the program to its end.
    pub fn run(&mut self, mut command: Command) -> io::Result<ExitStatus> {
        let (mask, on_child, inherited) = (self.original_mask, self.original_on_child, INHERITED.get());
        // SAFETY: the closure makes only async-signal-safe calls, and reads only values that never change.
        unsafe {
            command.pre_exec(move || {
                // SIGKILL is the one signal that we cannot pass on.
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                libc::signal(libc::SIGCHLD, on_child);
                if let Some(&Inherited { on_broken_pipe, is_closed }) = inherited {
                    libc::signal(libc::SIGPIPE, on_broken_pipe);
                    for (stream, _) in (0..).zip(is_closed).filter(|(_, is_closed)| *is_closed) {
                        libc::close(stream);
                    }
                }
                libc::sigprocmask(libc::SIG_SETMASK, &mask, null_mut());
                Ok(())
            })
        };
        let mut program = command.spawn()?;
        release_standard_streams();
        close_inherited_descriptors();
        loop {
            // SAFETY: a siginfo_t is plain data, which sigwaitinfo fills in.
            let (signal, origin, sender) = unsafe {
                let mut details: libc::siginfo_t = zeroed();
                (libc::sigwaitinfo(&self.waited_for, &mut details), details.si_code, details.si_pid() as u32)
            };
            if signal == libc::SIGCHLD {
                let Some(status) = program.try_wait()? else { continue };
                return Ok(status);
            } else if signal < 0 || sender == process::id() {
                continue;
            }
            // With no witness we guess: the terminal's signals come from the kernel, to the group.
            if !self.witness_got(signal).unwrap_or(origin == libc::SI_KERNEL) {
                let receiver = if sender == program.id() { parent_id() } else { program.id() };
                // SAFETY: kill touches no memory. A parent outside our PID namespace reads as 0.
                (receiver != 0).then(|| unsafe { libc::kill(receiver as libc::pid_t, signal) });
            }
        }
    }

    fn witness_got(&mut self, signal: c_int) -> Option<bool> {
        let witness = self.witness.as_mut()?;
        let mut answer = [0];
        witness.stdin.as_mut()?.write_all(&[signal as u8]).ok()?;
        witness.stdout.as_mut()?.read_exact(&mut answer).ok()?;
        Some(answer == [1])
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        if let Some(witness) = &mut self.witness {
            let _ = witness.kill().and_then(|()| witness.wait());
        }
    }
}

/// For each signal number on stdin, answers whether it is pending. The relay has blocked them for us.
pub fn be_witness() {
    close_inherited_descriptors();
    let mut signal = [0];
    while io::stdin().read_exact(&mut signal).is_ok() {
        // SAFETY: all zeros is a timespec, and the set outlives the call.
        let is_pending =
            unsafe { libc::sigtimedwait(&set_of([signal[0].into()]), null_mut(), &zeroed()) > 0 };
        let mut stdout = io::stdout();
        let _ = stdout.write_all(&[is_pending.into()]).and_then(|()| stdout.flush());
    }
}

/// Ends this process by the signal that ended the program. Returns if it cannot, as for process 1.
pub fn die_of(signal: c_int) {
    // SAFETY: the default action needs no handler, and the set outlives the call.
    unsafe {
        // Our core dump would replace the program's.
        libc::prctl(libc::PR_SET_DUMPABLE, 0);
        libc::signal(signal, libc::SIG_DFL);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &set_of([signal]), null_mut());
        libc::raise(signal);
    }
}

/// So that a pipe ends when the program closes it.
fn release_standard_streams() {
    if let Ok(null) = File::options().read(true).write(true).open("/dev/null") {
        for stream in [libc::STDIN_FILENO, libc::STDOUT_FILENO] {
            // SAFETY: both descriptors stay open, and we use neither stream from here on.
            unsafe { libc::dup2(null.as_raw_fd(), stream) };
        }
    }
}

/// The same for the descriptors above stderr. Those that we opened are all close-on-exec.
fn close_inherited_descriptors() {
    let names = fs::read_dir("/proc/self/fd").into_iter().flatten().flatten().map(|entry| entry.file_name());
    for descriptor in names.filter_map(|name| name.to_str()?.parse::<c_int>().ok()) {
        // SAFETY: nothing in this process owns a descriptor that it inherited.
        unsafe {
            if descriptor > libc::STDERR_FILENO && libc::fcntl(descriptor, libc::F_GETFD) == 0 {
                libc::close(descriptor);
            }
        }
    }
}

fn set_of(signals: impl IntoIterator<Item = c_int>) -> libc::sigset_t {
    // SAFETY: a sigset_t is plain data, and sigaddset refuses a number that is not a signal.
    unsafe {
        let mut set = zeroed();
        libc::sigemptyset(&mut set);
        for signal in signals {
            libc::sigaddset(&mut set, signal);
        }
        set
    }
}
