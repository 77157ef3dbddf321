//! Lists the kernel files, and gives Rust the constants that it shares with them.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=kernels");
    let output = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));

    let mut names = Vec::new();
    add_headers("", &mut names)?;
    names.sort();
    let entries = String::from_iter(names.iter().map(|name| format!("{name:?},")));
    fs::write(output.join("kernel_files.rs"), format!("files![{entries}]"))?;

    let header = fs::read_to_string("kernels/constants.cuh")?;
    fs::write(output.join("constants.rs"), String::from_iter(header.lines().flat_map(to_rust)))
}

/// Adds the name by which kernels include each header under `folder`. That is a path within
/// `kernels`, which is empty or ends with a slash.
fn add_headers(folder: &str, names: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(Path::new("kernels").join(folder))? {
        let entry = entry?;
        let name = format!("{folder}{}", entry.file_name().display());
        if entry.path().is_dir() && name != "port" {
            add_headers(&format!("{name}/"), names)?;
        } else if name.ends_with(".cuh") {
            names.push(name);
        }
    }
    Ok(())
}

/// The Rust form of a line such as `constexpr u32 NAME = 64;`.
fn to_rust(line: &str) -> Option<String> {
    let (name, rest) = line.strip_prefix("constexpr u32 ")?.split_once(" = ")?;
    let (value, _) = rest.split_once(';')?;
    Some(format!("pub(crate) const {name}: usize = {value};\n"))
}
