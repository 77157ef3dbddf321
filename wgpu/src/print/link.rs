//! Gathers the declarations that a kernel can reach. WGSL has no includes and no generics, so this
//! stands in for both.
//!
//! A name that ends in a scalar, such as `sum_i16`, is made from the declaration `sum_T` in that
//! scalar's files. One that ends in a binding, such as `load_8_b2`, is made from `load_8_B`. Each
//! `macros` function below says what else is replaced in them.

use std::collections::{HashMap, HashSet};

use upsweep_spec::port::{Error, Result, Scalar};

use super::item::scalar_type;
use crate::device::limits::Limits;
use crate::program::{Access, File, Program, wgsl};

const COMMON: [File; 4] = [
    wgsl!("kernel"),
    wgsl!("scalars/parts"),
    wgsl!("scalars/constants"),
    wgsl!("scalars/division"),
];

const SCALARS: [Scalar; 15] = {
    use Scalar::*;
    [Bool, U8, U16, U32, U64, U128, I8, I16, I32, I64, I128, F16, Bf16, F32, F64]
};

pub(super) fn link(
    program: &Program,
    printed: &HashMap<String, String>,
    limits: &Limits,
) -> Result<String> {
    let mut linker = Linker { program, limits, files: HashMap::new() };
    let (mut wanted, mut seen) = (vec!["main".to_owned()], HashSet::new());
    let mut shader = String::new();
    while let Some(name) = wanted.pop() {
        // Any other name is a local variable, or one of WGSL's own.
        let text = match printed.get(&name) {
            Some(text) => text.clone(),
            None if let Some(text) = linker.find(&name)? => text,
            None => continue,
        };
        for (name, is_member) in names_in(&text) {
            if !is_member && seen.insert(name.to_owned()) && name != "main" {
                wanted.push(name.into());
            }
        }
        shader += &text;
    }
    Ok(if seen.contains("f64") { format!("enable wgpu_f64;\n{shader}") } else { shader })
}

/// Each name in the text, and whether it follows a dot.
fn names_in(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let mut is_member = false;
    pieces(text)
        .map(move |(name, separator)| (name, std::mem::replace(&mut is_member, separator == ".")))
}

/// Cuts the text into names, which may be empty, each with the character that follows it.
fn pieces(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_separator = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    text.split_inclusive(is_separator)
        .map(move |piece| piece.split_at(piece.trim_end_matches(is_separator).len()))
}

/// The declarations of a file by their names, without comments. Each starts at the margin.
fn declarations_of(file: File) -> HashMap<&'static str, String> {
    let (mut declarations, mut name) = (HashMap::<_, String>::new(), "");
    for line in
        file.text.lines().filter(|line| !line.is_empty() && !line.trim_start().starts_with("//"))
    {
        if line.starts_with(|c: char| c.is_ascii_alphabetic()) {
            let (_keyword, rest) = line.split_once(' ').unwrap_or_default();
            name = pieces(rest).next().unwrap_or_default().0;
        }
        declarations.entry(name).or_default().extend([line, "\n"]);
    }
    declarations
}

struct Linker<'a> {
    program: &'a Program,
    limits: &'a Limits,
    files: HashMap<File, HashMap<&'static str, String>>,
}

impl Linker<'_> {
    fn find(&mut self, name: &str) -> Result<Option<String>> {
        let program = self.program;
        if let Some(text) = self.first_in(program.files.iter().rev().chain(&COMMON), name) {
            return Ok(Some(text));
        }
        let Some((stem, suffix)) = name.rsplit_once('_') else { return Ok(None) };
        let binding = suffix
            .strip_prefix('b')
            .and_then(|number| program.bindings.get(number.parse::<usize>().ok()?));
        if let Some(&access) = binding {
            if access == Access::Atomic64 && !self.limits.has_64_bit_atomics {
                return Err(unsupported(
                    "an effect on 64-bit numbers, on a device without 64-bit atomics",
                ));
            }
            let text = self.first_in(binding_files(access), &format!("{stem}_B"));
            return Ok(text.map(|text| expand(&text, &[("_B", suffix)], &binding_macros(access))));
        }
        let Some(scalar) = SCALARS.into_iter().find(|scalar| scalar.name() == suffix) else {
            return Ok(None);
        };
        let Some(text) = self.first_in(scalar_files(scalar, self.limits), &format!("{stem}_T"))
        else {
            debug_assert_eq!(scalar, Scalar::F64, "no file declares {name}");
            return Err(unsupported(&format!("f64::{stem} on a device without f64")));
        };
        let unsigned = suffix.replace('i', "u");
        Ok(Some(expand(&text, &[("_T", suffix), ("_U", &unsigned)], &scalar_macros(scalar))))
    }

    fn first_in<'f>(
        &mut self,
        files: impl IntoIterator<Item = &'f File>,
        name: &str,
    ) -> Option<String> {
        files.into_iter().find_map(|&file| {
            self.files.entry(file).or_insert_with(|| declarations_of(file)).get(name).cloned()
        })
    }
}

fn unsupported(what: &str) -> Error {
    Error::Unsupported { what: what.into() }
}

/// Replaces the suffixes of names, and whole names.
fn expand(text: &str, suffixes: &[(&str, &str)], macros: &[(&str, String)]) -> String {
    let expanded = |name: &str| {
        let with_suffix =
            |&(old, new): &(&str, &str)| Some(format!("{}_{new}", name.strip_suffix(old)?));
        let whole = macros.iter().find(|(old, _)| *old == name).map(|(_, new)| new.clone());
        whole.or_else(|| suffixes.iter().find_map(with_suffix)).unwrap_or_else(|| name.into())
    };
    pieces(text).map(|(name, separator)| expanded(name) + separator).collect()
}

fn binding_files(access: Access) -> &'static [File] {
    const BYTES: File = wgsl!("bindings/bytes");
    const LENT: File = wgsl!("bindings/lent");
    match access {
        Access::Atomic => &[wgsl!("bindings/atomic"), BYTES, LENT, wgsl!("bindings/report")],
        Access::Atomic64 => &[wgsl!("bindings/atomic_64"), BYTES, LENT],
        _ => &[wgsl!("bindings/plain"), BYTES],
    }
}

/// `W` is the type of an atomic.
fn binding_macros(access: Access) -> [(&'static str, String); 1] {
    [("W", if access == Access::Atomic64 { "u64" } else { "u32" }.into())]
}

/// The first of these that declares a name decides.
fn scalar_files(scalar: Scalar, limits: &Limits) -> &'static [File] {
    const NUMBER: File = wgsl!("scalars/number");
    const INTEGER: File = wgsl!("scalars/integer");
    const FLOAT: File = wgsl!("scalars/float");
    const HARDWARE: File = wgsl!("scalars/hardware");
    const SOFTWARE: File = wgsl!("scalars/software");
    const BUILTIN: File = wgsl!("scalars/builtin");
    const APPROXIMATE: File = wgsl!("scalars/approximate");
    match scalar {
        Scalar::F16 | Scalar::Bf16 => {
            &[wgsl!("scalars/half"), HARDWARE, SOFTWARE, BUILTIN, APPROXIMATE, FLOAT, NUMBER]
        }
        Scalar::F32 => &[HARDWARE, BUILTIN, APPROXIMATE, FLOAT, NUMBER],
        Scalar::F64 if limits.has_hardware_f64 => {
            &[HARDWARE, wgsl!("scalars/series"), APPROXIMATE, FLOAT, NUMBER]
        }
        Scalar::F64 => &[SOFTWARE, FLOAT, NUMBER],
        Scalar::U128 | Scalar::I128 => &[wgsl!("scalars/wide"), INTEGER, NUMBER],
        _ => &[wgsl!("scalars/native"), INTEGER, NUMBER],
    }
}

/// `T` is the type that holds a scalar's bits, and has `WIDTH` of them. The scalar has `BITS`, of
/// which `SIGN_BITS` or `FRACTION_BITS` have that use. `F` is the WGSL type in which a float computes.
fn scalar_macros(scalar: Scalar) -> [(&'static str, String); 6] {
    let bits = if scalar == Scalar::Bool { 1 } else { 8 * scalar.size() };
    let fraction_bits = match scalar {
        Scalar::Bf16 => 7,
        Scalar::F16 => 10,
        Scalar::F32 => 23,
        _ => 52,
    };
    [
        ("T", scalar_type(scalar).into()),
        ("F", if scalar == Scalar::F64 { "f64" } else { "f32" }.into()),
        ("WIDTH", format!("{}u", bits.max(32))),
        ("BITS", format!("{bits}u")),
        ("SIGN_BITS", format!("{}u", u32::from(scalar.is_signed_integer()))),
        ("FRACTION_BITS", format!("{fraction_bits}u")),
    ]
}
