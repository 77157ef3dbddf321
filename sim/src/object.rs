//! The shared object of a kernel, and what binutils can tell of it.

use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Write};
use std::process::Command;
use std::sync::Arc;

use tempfile::NamedTempFile;

use crate::Line;
use crate::compiler::{PORT_NAME, SOURCE_ROOT};

#[derive(Clone)]
pub(crate) struct Object {
    bytes: Arc<[u8]>,
    pub hash: u64,
}

impl Object {
    pub(crate) fn new(bytes: Vec<u8>) -> Self {
        let mut hasher = DefaultHasher::new();
        hasher.write(&bytes);
        Self { bytes: bytes.into(), hash: hasher.finish() }
    }

    /// A new file that holds it.
    pub(crate) fn file(&self) -> io::Result<NamedTempFile> {
        let mut file = tempfile::Builder::new().rand_bytes(16).tempfile()?;
        file.write_all(&self.bytes)?;
        Ok(file)
    }

    /// For the call that returns to each of `offsets`, its line and then those that it was inlined
    /// into, without any in the port header.
    pub(crate) fn lines(&self, offsets: &[usize]) -> io::Result<Vec<Vec<Line>>> {
        let parse = |text: &str| {
            let (file, rest) = text.strip_prefix(SOURCE_ROOT)?.rsplit_once(':')?;
            let number = rest.split(' ').next()?.parse().ok()?;
            let file = file.trim_start_matches(['/', '.']);
            (file != PORT_NAME).then(|| Line { file: file.into(), number })
        };
        let mut lines = Vec::new();
        // A command line has room for only so many.
        for some in offsets.chunks(10_000) {
            let addresses = some.iter().map(|after| format!("{:x}", after.saturating_sub(1)));
            let text = self.ask(Command::new("addr2line").args(addresses).args(["-ai", "-e"]))?;
            let calls = text.strip_prefix("0x").unwrap_or_default().split("\n0x");
            lines.extend(calls.map(|call| call.lines().filter_map(parse).collect()));
        }
        Ok(lines)
    }

    /// The offset that each call of `function` returns to.
    pub(crate) fn calls_of(&self, function: &str) -> io::Result<Vec<usize>> {
        let text = self.ask(Command::new("objdump").args(["-d", "--no-show-raw-insn"]))?;
        let (lines, target) = (Vec::from_iter(text.lines()), format!("<{function}>"));
        let calls = lines.array_windows().filter(|[call, _]| call.ends_with(&target));
        let offset = |line: &str| usize::from_str_radix(line.split(':').next()?.trim(), 16).ok();
        Ok(calls.filter_map(|[_, next]| offset(next)).collect())
    }

    fn ask(&self, command: &mut Command) -> io::Result<String> {
        let file = self.file()?;
        Ok(String::from_utf8_lossy(&command.arg(file.path()).output()?.stdout).into_owned())
    }
}
