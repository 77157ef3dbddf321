//! The kernel files, built into the library.

use upsweep_spec::port::driver::{Header, Program};

use crate::print::Preamble;

macro_rules! files {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/kernels/", $name)))),*]
    };
}

/// The name and text of every file under `kernels` but the ports. The build script lists them.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/kernel_files.rs"));

/// The whole program: the headers that every preamble needs, the preamble, the kernel's own file,
/// and what the host checks and asks of it.
pub(crate) fn program(preamble: &Preamble) -> Program {
    let (name, definitions, exports) =
        (preamble.name(), preamble.definitions(), preamble.exports());
    let text = format!(
        "#include \"operator.cuh\"\n#include \"sink.cuh\"\n\n{definitions}\n\
         #include \"device/{name}.cuh\"\n\n{exports}"
    );
    let mut headers = Vec::new();
    add_included(&text, &mut headers);
    Program { name, text, headers }
}

/// Adds only the files that `text` reaches, so that editing one kernel leaves the others cached.
fn add_included(text: &str, headers: &mut Vec<Header>) {
    let included =
        text.lines().filter_map(|line| line.strip_prefix("#include \"")?.strip_suffix('"'));
    for &(name, text) in included.filter_map(|name| FILES.iter().find(|file| file.0 == name)) {
        if headers.iter().all(|header| header.name != name) {
            headers.push(Header { name, text: text.into() });
            add_included(text, headers);
        }
    }
}

#[cfg(test)]
mod tests {
    use upsweep_sim::{Config, Sim};
    use upsweep_spec::port::driver::Driver;

    use super::*;

    const EMPTY_KERNEL: &str = "struct Nothing {};\nKERNEL(alone, Nothing, Nothing, WARP, 1) {}";

    /// A part that reads a global of some preamble, or that lacks an include, fails to compile.
    #[test]
    fn every_part_compiles_alone() {
        let sim = Sim::new(Config { checks: false, ..Config::default() }).unwrap();
        for &(name, _) in FILES.iter().filter(|(name, _)| !name.starts_with("device/")) {
            let text = format!("#include \"{name}\"\n{EMPTY_KERNEL}");
            let mut headers = Vec::new();
            add_included(&text, &mut headers);
            // The phases of the sort's multi-level kernel are not parts, and share its preamble.
            if name.starts_with("sort/levels/") {
                continue;
            }
            let compiled = sim.compile(&Program { name: "alone", text, headers });
            compiled.unwrap_or_else(|error| panic!("{name}: {error}"));
        }
    }
}
