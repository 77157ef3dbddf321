//! The values of `UPSWEEP_DEVICE`.

use upsweep_spec::{Error, Result};

pub(crate) const VARIABLE: &str = "UPSWEEP_DEVICE";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Choice {
    Cpu,
    Cuda(usize),
}

impl Choice {
    /// The device that `value` names. A blank one names none.
    pub(crate) fn parse(value: &str) -> Result<Option<Self>> {
        let choice = match &*value.trim().to_ascii_lowercase() {
            "" => return Ok(None),
            "cpu" => Some(Self::Cpu),
            "cuda" => Some(Self::Cuda(0)),
            other => other.strip_prefix("cuda:").and_then(|n| n.parse().ok()).map(Self::Cuda),
        };
        choice.map(Some).ok_or_else(|| Error::BadSetting {
            name: VARIABLE,
            value: value.into(),
            expected: "cpu, cuda, or cuda:N with N the number of a GPU",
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
    }

    #[test]
    fn any_other_value_is_an_error_that_quotes_it() {
        for value in ["gpu", "cuda:", "cuda:-1", "cuda:0,1", "cpu:0", "cuda:99999999999999999999"] {
            let expected = "cpu, cuda, or cuda:N with N the number of a GPU";
            assert_eq!(
                Choice::parse(value).unwrap_err().to_string(),
                format!("UPSWEEP_DEVICE is {value:?}, but must be {expected}")
            );
        }
    }
}
