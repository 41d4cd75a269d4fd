//! Taking standard input and output away from the rest of the process.

use std::fs::File;
use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};

/// The two streams that a client is served on.
pub struct Stdio {
    pub(super) input: Box<dyn Read + Send>,
    pub(super) output: Box<dyn Write + Send>,
    /// The output once more, where the system can say whether a write would wait.
    pub(super) direct: Option<File>,
}

impl Stdio {
    /// Takes standard input and output for the protocol alone, for the rest of the process's life.
    ///
    /// From here on, whatever a skill or a child process prints goes to standard error, and whatever
    /// reads standard input finds it empty. Call this before any set-up that may print.
    ///
    /// # Errors
    /// When they were claimed before, or the system refuses.
    pub fn claim() -> io::Result<Self> {
        static IS_CLAIMED: AtomicBool = AtomicBool::new(false);
        if IS_CLAIMED.swap(true, Ordering::Relaxed) {
            return Err(io::Error::other("standard input and output are already claimed"));
        }
        let (input, output) = exchange()?;
        Ok(Self { direct: Some(output.try_clone()?), ..Self::new(input, output) })
    }

    /// Any other streams, such as a socket's.
    pub fn new(input: impl Read + Send + 'static, output: impl Write + Send + 'static) -> Self {
        Self { input: Box::new(input), output: Box::new(output), direct: None }
    }
}

/// How many bytes went out. An error is left for the next write to meet.
#[cfg(unix)]
pub(super) fn write_without_waiting(mut output: &File, bytes: &[u8]) -> usize {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    // A stream that is ready has room for this much.
    if bytes.len() > rustix::pipe::PIPE_BUF {
        return 0;
    }
    let mut asked = [PollFd::new(output, PollFlags::OUT)];
    let is_ready =
        poll(&mut asked, Some(&Timespec::default())).is_ok() && asked[0].revents() == PollFlags::OUT;
    if is_ready { output.write(bytes).unwrap_or(0) } else { 0 }
}

#[cfg(windows)]
pub(super) fn write_without_waiting(_: &File, _: &[u8]) -> usize {
    0
}

/// The copies are not inherited by children.
#[cfg(unix)]
fn exchange() -> io::Result<(File, File)> {
    use std::os::fd::AsFd;

    let (input, output) =
        (io::stdin().as_fd().try_clone_to_owned()?, io::stdout().as_fd().try_clone_to_owned()?);
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    rustix::stdio::dup2_stdout(io::stderr())?;
    Ok((input.into(), output.into()))
}

#[cfg(windows)]
#[allow(unsafe_code, reason = "the standard library cannot replace a standard handle")]
fn exchange() -> io::Result<(File, File)> {
    use std::os::windows::io::{AsHandle, AsRawHandle, IntoRawHandle};

    use windows_sys::Win32::System::Console::{STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle};

    let (input, output) =
        (io::stdin().as_handle().try_clone_to_owned()?, io::stdout().as_handle().try_clone_to_owned()?);
    let nothing = File::open("NUL")?.into_raw_handle();
    for (which, handle) in [(STD_INPUT_HANDLE, nothing), (STD_OUTPUT_HANDLE, io::stderr().as_raw_handle())] {
        // SAFETY: both handles stay open for as long as the process runs.
        if unsafe { SetStdHandle(which, handle) } == 0 {
            return Err(io::Error::last_os_error());
        }
    }
    Ok((input.into(), output.into()))
}

impl std::fmt::Debug for Stdio {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Stdio").finish_non_exhaustive()
    }
}
