//! The figures of a run, as they are stored and shown. None of this needs a GPU.

pub(crate) mod groups;
pub(crate) mod text;

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::family::Family;
use crate::group::Group;

/// What a row should reach.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Target {
    /// The peer's time divided by ours should be at least this.
    Ratio(f64),
    /// The ratio should be at least 1, or 0.95 in a row under 0.1 ms, where runs vary that much.
    Parity,
    /// The bandwidth limit's time divided by ours should be at least this.
    Share(f64),
    /// Our time should be at most this many milliseconds.
    Millis(f64),
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match self {
            Self::Ratio(ratio) => format!("{ratio}x"),
            Self::Parity => "1x".into(),
            Self::Share(share) => percent(*share),
            Self::Millis(millis) => format!("{millis}ms"),
        })
    }
}

/// The figures of a row whose results were equal.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Figures {
    pub(crate) ours_ms: f64,
    /// The fastest peer's name and milliseconds.
    pub(crate) peer: Option<(String, f64)>,
    /// The bandwidth limit: the time to move the bytes that the job must, at the copy rate.
    pub(crate) limit_ms: Option<f64>,
    /// The most that upsweep allocated during a sort, and the size of what it sorted.
    pub(crate) scratch_and_data_bytes: Option<(usize, usize)>,
    /// The name and the milliseconds of each stage of a program.
    #[serde(default)]
    pub(crate) stages: Vec<(String, f64)>,
}

impl Figures {
    fn ratio(&self) -> Option<f64> {
        self.peer.as_ref().map(|(_, millis)| millis / self.ours_ms)
    }

    fn share(&self) -> Option<f64> {
        self.limit_ms.map(|millis| millis / self.ours_ms)
    }

    /// The stages on one line, which is empty if there are none.
    pub(crate) fn stage_list(&self) -> String {
        let stage = |(name, millis): &(String, f64)| format!("{name} {}", three_digits(*millis));
        Vec::from_iter(self.stages.iter().map(stage)).join("; ")
    }

    /// The peer's name and time, our time, the ratio, the share and the scratch, empty if absent.
    pub(crate) fn cells(&self) -> [String; 6] {
        let (peer, peer_ms) = self.peer.clone().unzip();
        let scratch = self.scratch_and_data_bytes.map(|(bytes, data)| bytes as f64 / data as f64);
        [
            peer,
            peer_ms.map(three_digits),
            Some(three_digits(self.ours_ms)),
            self.ratio().map(|ratio| format!("{ratio:.2}x")),
            self.share().map(percent),
            scratch.map(|scratch| format!("{scratch:.2}x")),
        ]
        .map(Option::unwrap_or_default)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) family: Family,
    pub(crate) name: String,
    pub(crate) len: usize,
    pub(crate) target: Target,
    pub(crate) group: Option<Group>,
    pub(crate) outcome: Result<Figures, String>,
}

impl Record {
    fn ratio(&self) -> Option<f64> {
        self.outcome.as_ref().ok()?.ratio()
    }

    /// At least 1 where the target is met, and 0 for a failure.
    fn attainment(&self) -> f64 {
        let Ok(figures) = &self.outcome else { return 0.0 };
        match self.target {
            Target::Ratio(ratio) => figures.ratio().unwrap_or(0.0) / ratio,
            Target::Parity => {
                figures.ratio().unwrap_or(0.0) / if figures.ours_ms < 0.1 { 0.95 } else { 1.0 }
            }
            Target::Share(share) => figures.share().unwrap_or(0.0) / share,
            Target::Millis(millis) => millis / figures.ours_ms,
        }
    }

    pub(crate) fn meets_target(&self) -> bool {
        self.attainment() >= 1.0
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Report {
    /// The GPU's name, which is empty if no row used one.
    pub(crate) device: String,
    pub(crate) cub_version: String,
    /// The GPU's copy rate, which counts both the bytes read and the bytes written.
    pub(crate) copy_bytes_per_ms: f64,
    /// The host's threads and copy rate, if any row ran there.
    pub(crate) cpu: Option<String>,
    pub(crate) records: Vec<Record>,
}

impl Report {
    pub(crate) fn heading(&self) -> String {
        let Self { device, cub_version, .. } = self;
        let rate = self.copy_bytes_per_ms / 1e9;
        let gpu = (!device.is_empty())
            .then(|| format!("{device}, CUB {cub_version}, copying at {rate:.2} TB/s"));
        Vec::from_iter(gpu.into_iter().chain(self.cpu.clone())).join("; ")
    }

    /// What the rows of a family ran on.
    pub(crate) fn machine(&self, family: Family) -> String {
        if family == Family::Cpu {
            return self.cpu.clone().unwrap_or_default();
        }
        // The device's name has the card's in brackets, after its ordinal.
        let card = self.device.split_once('(').and_then(|(_, rest)| rest.strip_suffix(')'));
        format!("{}, CUB {}", card.unwrap_or(&self.device), self.cub_version)
    }

    pub(crate) fn families(&self) -> BTreeMap<Family, Vec<&Record>> {
        let mut families = BTreeMap::<_, Vec<_>>::new();
        for record in &self.records {
            families.entry(record.family).or_default().push(record);
        }
        families
    }
}

/// Summarises a family in one sentence. The worst row is the one furthest behind its peer, or
/// behind its target if it has no peer.
pub(crate) fn summary(records: &[&Record]) -> String {
    let measured: Vec<_> =
        records.iter().filter_map(|record| Some((record, record.outcome.as_ref().ok()?))).collect();
    let met = records.iter().filter(|record| record.meets_target()).count();
    let mut text = format!("{met} of {} rows meet their target", records.len());
    if measured.len() < records.len() {
        text += &format!(", {} FAILED", records.len() - measured.len());
    }
    if let Some(mean) = geometric_mean(records.iter().filter_map(|record| record.ratio())) {
        text += &format!("; geometric mean {mean:.2}x");
    }
    let scores = measured
        .iter()
        .map(|(row, figures)| (figures.ratio().unwrap_or_else(|| row.attainment()), row, figures));
    if let Some((_, row, figures)) = scores.min_by(|a, b| a.0.total_cmp(&b.0)) {
        let time = || format!("{} ms", three_digits(figures.ours_ms));
        let score = figures.ratio().map_or_else(time, |ratio| format!("{ratio:.2}x"));
        text += &format!("; worst {score} at `{}`", row.name);
    }
    text
}

pub(crate) fn geometric_mean(ratios: impl Iterator<Item = f64>) -> Option<f64> {
    let logs: Vec<_> = ratios.map(f64::ln).collect();
    (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp())
}

fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

fn three_digits(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 4.0) as usize;
    format!("{value:.decimals$}")
}

#[cfg(test)]
mod tests;
