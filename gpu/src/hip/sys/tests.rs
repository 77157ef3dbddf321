//! Checks the declarations against HIP's own headers.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use super::{CALLS, CONSTANTS, STRUCTS};

pub(super) struct Struct {
    pub(super) name: &'static str,
    pub(super) size: usize,
    /// The name, offset and size of each field.
    pub(super) fields: &'static [(&'static str, usize, usize)],
}

pub(super) struct Call {
    pub(super) name: &'static str,
    pub(super) arguments: &'static [&'static str],
    pub(super) result: &'static str,
}

/// The codes that driver/status.rs knows by their numbers in CUDA.
const SHARED_CODES: [(&str, u32); 9] = [
    ("hipErrorDeinitialized", 4),
    ("hipErrorECCNotCorrectable", 214),
    ("hipErrorIllegalAddress", 700),
    ("hipErrorLaunchTimeOut", 702),
    ("hipErrorContextIsDestroyed", 709),
    ("hipErrorAssert", 710),
    ("hipErrorLaunchFailure", 719),
    ("hipErrorStreamCaptureUnsupported", 900),
    ("hipErrorStreamCaptureWrongThread", 908),
];

fn cpp_type(rust: &str) -> String {
    if let Some(pointee) = rust.strip_prefix("*mut ") {
        return cpp_type(pointee) + "*";
    }
    if let Some(pointee) = rust.strip_prefix("*const ") {
        return cpp_type(pointee) + " const*";
    }
    match rust {
        "usize" => "size_t",
        "c_uint" => "unsigned",
        _ => rust.trim_start_matches("c_"),
    }
    .into()
}

/// C++ that compiles only if the header agrees with every declaration.
fn assertions() -> String {
    let mut text = "#include <cstddef>\n#include <hip/hip_runtime_api.h>\n".to_owned();
    text += "static_assert(HIP_VERSION / 10000000 == HIP_VERSION_MAJOR);\n";
    for (name, value) in CONSTANTS.iter().chain(&SHARED_CODES) {
        text += &format!("static_assert({name} == {value});\n");
    }
    for Struct { name, size, fields } in STRUCTS {
        text += &format!("static_assert(sizeof({name}) == {size} && alignof({name}) == 8);\n");
        for (field, offset, size) in *fields {
            let field = field.trim_start_matches("r#");
            text += &format!("static_assert(offsetof({name}, {field}) == {offset});\n");
            text += &format!("static_assert(sizeof({name}::{field}) == {size});\n");
        }
    }
    // Declaring a C function again with any other type is an error, and so is naming one that the
    // header does not have.
    for Call { name, arguments, result } in CALLS {
        let arguments = Vec::from_iter(arguments.iter().copied().map(cpp_type)).join(", ");
        let result = cpp_type(result);
        text += &format!("{result} (*check_{name})({arguments}) = {name};\n");
        text += &format!("extern \"C\" {result} {name}({arguments});\n");
    }
    text
}

#[test]
#[ignore = "needs HIP's headers, in the include folder of HIP_PATH"]
fn the_declarations_match_hips_headers() {
    let root = PathBuf::from(env::var_os("HIP_PATH").unwrap_or("/opt/rocm".into()));
    let file = tempfile::Builder::new().suffix(".cpp").tempfile().unwrap();
    fs::write(&file, assertions()).unwrap();
    let mut compiler = Command::new("c++");
    compiler.args(["-std=c++17", "-fsyntax-only", "-D__HIP_PLATFORM_AMD__", "-isystem"]);
    let output = compiler.arg(root.join("include")).arg(file.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
