//! The path by which a user's crate reaches the items of `upsweep_spec`.

use proc_macro_crate::{FoundCrate, crate_name};
use quote::format_ident;
use syn::meta::ParseNestedMeta;
use syn::{Path, Result, parse_quote};

/// The path, if the user has given one.
#[derive(Default)]
pub(crate) struct Root(Option<Path>);

impl Root {
    pub(crate) fn parse_option(&mut self, option: &ParseNestedMeta) -> Result<()> {
        if !option.path.is_ident("crate") {
            return Err(option.error("the only option is `crate = path::to::upsweep`"));
        }
        self.0 = Some(option.value()?.parse()?);
        Ok(())
    }

    /// The path that was given, or else the name in the user's `Cargo.toml`.
    pub(crate) fn path(self) -> Path {
        self.0.unwrap_or_else(|| {
            let name = match crate_name("upsweep-spec").or_else(|_| crate_name("upsweep")) {
                Ok(FoundCrate::Name(name)) => format_ident!("{name}"),
                // `upsweep` depends on `upsweep-spec`, so only the latter can find itself.
                Ok(FoundCrate::Itself) => format_ident!("upsweep_spec"),
                Err(_) => format_ident!("upsweep"),
            };
            parse_quote!(::#name)
        })
    }
}
