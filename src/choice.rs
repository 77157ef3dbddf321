//! The values of `UPSWEEP_DEVICE`.

use upsweep_spec::{Error, Result};

pub(crate) const VARIABLE: &str = "UPSWEEP_DEVICE";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Choice {
    Cpu,
    Cuda(usize),
    Hip(usize),
    Wgpu(usize),
}

impl Choice {
    /// The device that `value` names. A blank one names none.
    pub(crate) fn parse(value: &str) -> Result<Option<Self>> {
        let lowercase = value.trim().to_ascii_lowercase();
        let (name, number) = lowercase.split_once(':').unwrap_or((&lowercase, "0"));
        let choice = match (&*lowercase, name) {
            ("", _) => return Ok(None),
            ("cpu", _) => Some(Self::Cpu),
            (_, "cuda") => number.parse().ok().map(Self::Cuda),
            (_, "hip") => number.parse().ok().map(Self::Hip),
            (_, "wgpu") => number.parse().ok().map(Self::Wgpu),
            _ => None,
        };
        choice.map(Some).ok_or_else(|| Error::BadSetting {
            name: VARIABLE,
            value: value.into(),
            expected: "cpu, cuda, hip or wgpu, and a GPU may have a number, as in cuda:1",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_names_its_device() {
        assert_eq!(Choice::parse(""), Ok(None));
        assert_eq!(Choice::parse("cpu"), Ok(Some(Choice::Cpu)));
        assert_eq!(Choice::parse("cuda"), Ok(Some(Choice::Cuda(0))));
        assert_eq!(Choice::parse(" CUDA:12\r"), Ok(Some(Choice::Cuda(12))));
        assert_eq!(Choice::parse("hip"), Ok(Some(Choice::Hip(0))));
        assert_eq!(Choice::parse("hip:3"), Ok(Some(Choice::Hip(3))));
    }

    #[test]
    fn any_other_value_is_an_error_that_quotes_it() {
        for value in [
            "gpu",
            "cuda:",
            "hip:",
            ":",
            "cuda:-1",
            "cuda:0,1",
            "cpu:0",
            "cuda:99999999999999999999",
        ] {
            let expected = "cpu, cuda, hip or wgpu, and a GPU may have a number, as in cuda:1";
            assert_eq!(
                Choice::parse(value).unwrap_err().to_string(),
                format!("UPSWEEP_DEVICE is {value:?}, but must be {expected}")
            );
        }
    }
}
