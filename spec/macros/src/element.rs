//! `derive(Element)`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Data, DeriveInput, Error, Path, Result, parse_quote};

use crate::field_key;
use crate::root::Root;

pub(crate) fn derive(mut input: DeriveInput) -> Result<TokenStream> {
    let name = &input.ident;
    let fields = match &input.data {
        Data::Struct(data) if !data.fields.is_empty() => &data.fields,
        _ => return Err(Error::new(name.span(), "an element must be a struct that has fields")),
    };
    let root = root(&input.attrs)?;
    let members: Vec<_> = fields.members().collect();
    let types: Vec<_> = fields.iter().map(|field| &field.ty).collect();

    // A generic struct's layout is checked when its TYPE is first used.
    let check_now = input
        .generics
        .params
        .is_empty()
        .then(|| quote!(const _: #root::Type = <#name as #root::Element>::TYPE;));
    for parameter in input.generics.type_params_mut() {
        parameter.bounds.push(parse_quote!(#root::Element));
    }
    let (generics, arguments, bounds) = input.generics.split_for_impl();
    let predicates = bounds.map(|clause| &clause.predicates);

    let field_types =
        types.iter().map(|ty| quote_spanned!(ty.span()=> <#ty as #root::Element>::TYPE));
    let keys = members.iter().map(field_key);
    let positions = 0..members.len();
    let layout = quote_spanned! {name.span()=>
        ::core::assert!(
            #root::func::runtime::is_gapless::<Self>(fields),
            "an element cannot have padding: reorder its fields, or add one that fills the gap"
        );
        ::core::assert!(
            #root::func::runtime::has_c_layout::<Self>(
                fields,
                &[#(::core::mem::offset_of!(Self, #members)),*],
            ),
            "an element must be laid out as in C: give it #[repr(C)], without `packed` or `align`"
        );
    };

    Ok(quote! {
        // SAFETY: TYPE does not compile unless it gives the true layout, with no padding.
        #[automatically_derived]
        unsafe impl #generics #root::Element for #name #arguments #bounds {
            const TYPE: #root::Type = {
                let fields: &[#root::Type] = &[#(#field_types),*];
                #layout
                #root::Type::Record(fields)
            };

            #[inline]
            fn compare(&self, other: &Self) -> ::core::cmp::Ordering {
                ::core::cmp::Ordering::Equal
                    #(.then_with(|| #root::Element::compare(&self.#members, &other.#members)))*
            }

            #[inline]
            fn equals(&self, other: &Self) -> bool {
                #(#root::Element::equals(&self.#members, &other.#members))&&*
            }

            #[inline]
            fn write_key(&self, key: &mut [u8]) {
                #(#root::Element::write_key(
                    &self.#members,
                    &mut key[::core::mem::offset_of!(Self, #members)..]
                        [..::core::mem::size_of::<#types>()],
                );)*
            }
        }

        #(
            // SAFETY: the keys and the positions come from one list of fields.
            #[automatically_derived]
            unsafe impl #generics #root::func::runtime::HasField<#keys> for #name #arguments #bounds {
                const POSITION: usize = #positions;
            }
        )*

        // SAFETY: each method treats every field alike.
        #[automatically_derived]
        #[diagnostic::do_not_recommend]
        unsafe impl #generics #root::Numeric for #name #arguments
        where
            // Without the `for`, a bound that does not hold would be an error and not a condition.
            #(for<'__any> #types: #root::Numeric<Total = #types>,)*
            #predicates
        {
            type Total = Self;

            #[inline]
            fn each_number<__C: #root::func::runtime::Combine>(a: Self, b: Self) -> Self {
                Self { #(#members: #root::Numeric::each_number::<__C>(a.#members, b.#members)),* }
            }

            #[inline]
            fn to_total(item: Self) -> Self {
                item
            }

            #[inline]
            fn from_total(total: Self) -> Self {
                total
            }
        }

        #check_now
    })
}

/// The path by which the user's crate reaches `upsweep_spec`'s items.
fn root(attributes: &[Attribute]) -> Result<Path> {
    let mut root = Root::default();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("element")) {
        attribute.parse_nested_meta(|option| root.parse_option(&option))?;
    }
    Ok(root.path())
}
