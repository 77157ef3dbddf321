//! Translates WGSL to the languages of Metal and DirectX 12, as wgpu would on those systems.

use anyhow::{Context, Result};
use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

/// Checks that a shader needs nothing that naga cannot express in either language.
pub fn translate(shader: &str) -> Result<()> {
    let module = naga::front::wgsl::parse_str(shader)?;
    to_msl(&module)
        .context("MSL")
        .and_then(|()| to_hlsl(&module).context("HLSL"))
        .with_context(|| shader.to_owned())
}

fn validate(module: &naga::Module, capabilities: Capabilities) -> Result<ModuleInfo> {
    Ok(Validator::new(ValidationFlags::all(), capabilities).validate(module)?)
}

fn to_msl(module: &naga::Module) -> Result<()> {
    // This is the first version with 64-bit integers in buffers.
    let options = msl::Options { lang_version: (2, 3), ..Default::default() };
    let info = validate(module, msl::supported_capabilities())?;
    let (_, translation) = msl::write_string(module, &info, &options, &Default::default())?;
    translation.entry_point_names.into_iter().try_for_each(|name| Ok(name.map(drop)?))
}

fn to_hlsl(module: &naga::Module) -> Result<()> {
    let immediates_target = Some(hlsl::BindTarget::default());
    let options = hlsl::Options {
        shader_model: hlsl::ShaderModel::V6_0,
        immediates_target,
        ..Default::default()
    };
    let info = validate(module, hlsl::supported_capabilities())?;
    let reflection = hlsl::Writer::new(String::new(), &options, &Default::default())
        .write(module, &info, None)?;
    reflection.entry_point_names.into_iter().try_for_each(|name| Ok(name.map(drop)?))
}
