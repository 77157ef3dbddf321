//! The shared object of a kernel, and what its debug information and binutils can tell of it.

use std::error::Error;
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Write};
use std::ops::Range;
use std::process::Command;
use std::sync::Arc;

use gimli::ColumnType;
use object::{Object as _, ObjectSection};
use tempfile::NamedTempFile;

use crate::compiler::{PORT_NAME, SOURCE_ROOT};
use crate::finding::Line;
use crate::position::Position;

/// The offsets of some code, and the place in the source that it comes from.
type Row = (Range<usize>, Position);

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

    /// The rows of its DWARF line table that have a line and a column.
    pub(crate) fn line_table(&self) -> Result<Vec<Row>, Box<dyn Error + Send + Sync>> {
        let elf = object::File::parse(&*self.bytes)?;
        let dwarf = gimli::Dwarf::load(|id| {
            let bytes = elf.section_by_name(id.name()).map_or(Ok(&[][..]), |it| it.data())?;
            Ok::<_, object::Error>(gimli::EndianSlice::new(bytes, gimli::NativeEndian))
        })?;
        let (mut table, mut units) = (Vec::new(), dwarf.units());
        while let Some(unit) = units.next()? {
            let unit = dwarf.unit(unit)?;
            let Some(mut rows) = unit.line_program.clone().map(|it| it.rows()) else { continue };
            let text = |value| dwarf.attr_string(&unit, value).map(|it| it.to_string_lossy());
            // A row lasts until the next one starts.
            let mut open = None;
            while let Some((header, row)) = rows.next_row()? {
                let offset = row.address() as usize;
                table.extend(open.take().map(|(start, position)| (start..offset, position)));
                let (Some(file), Some(line), ColumnType::Column(column), false) =
                    (row.file(header), row.line(), row.column(), row.end_sequence())
                else {
                    continue;
                };
                let folder = file.directory(header).map(text).transpose()?.unwrap_or_default();
                let path = format!("{folder}/{}", text(file.path_name())?);
                let file =
                    path.trim_start_matches(SOURCE_ROOT).trim_start_matches(['/', '.']).into();
                let (line, column) = (line.get() as u32, column.get() as u32);
                open = Some((offset, Position { file, line, column }));
            }
        }
        Ok(table)
    }

    fn ask(&self, command: &mut Command) -> io::Result<String> {
        let file = self.file()?;
        Ok(String::from_utf8_lossy(&command.arg(file.path()).output()?.stdout).into_owned())
    }
}
