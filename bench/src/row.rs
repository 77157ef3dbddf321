//! A row: one named measurement, and the target that it should reach.

use crate::error::Result;
use crate::group::Group;
use crate::host::Host;
use crate::job::{Job, len_name};
use crate::measure::short_calls::Body;
use crate::measure::transfer::Transfer;
use crate::programs::Program;
use crate::report::{Figures, Target};

/// The target of every row of a sweep.
pub(crate) const FLOOR: Target = Target::Ratio(0.95);

/// Measures a CPU row.
pub(crate) type Measure = Box<dyn Fn(&Host) -> Result<Figures>>;

pub(crate) struct Row {
    pub(crate) name: String,
    pub(crate) len: usize,
    pub(crate) target: Target,
    pub(crate) group: Option<Group>,
    pub(crate) work: Work,
}

pub(crate) enum Work {
    Primitive(Job),
    Transfer(Transfer),
    FirstCall { job: Job, cached: bool },
    FirstRun { name: &'static str, program: Program, cached: bool },
    ShortCalls { job: Job, body: Body, recorded: bool },
    Program(Program),
    Cpu(Measure),
}

impl Row {
    pub(crate) fn new(job: Job, target: Target) -> Self {
        Self { name: job.name(), len: job.len, target, group: None, work: Work::Primitive(job) }
    }

    pub(crate) fn cpu(
        label: &str,
        len: usize,
        target: Target,
        measure: impl Fn(&Host) -> Result<Figures> + 'static,
    ) -> Self {
        let name = format!("cpu/{label}/{}", len_name(len));
        Self { name, len, target, group: None, work: Work::Cpu(Box::new(measure)) }
    }

    pub(crate) fn in_group(self, group: Group) -> Self {
        Self { group: Some(group), ..self }
    }

    pub(crate) fn job(&self) -> Option<&Job> {
        match &self.work {
            Work::Primitive(job) | Work::FirstCall { job, .. } | Work::ShortCalls { job, .. } => {
                Some(job)
            }
            Work::Transfer(_) | Work::FirstRun { .. } | Work::Program(_) | Work::Cpu(_) => None,
        }
    }

    /// Whether its name contains `pattern`, in which `*` stands for any text.
    pub(crate) fn matches(&self, pattern: &str) -> bool {
        let mut pieces = pattern.split('*');
        pieces.try_fold(&*self.name, |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
    }
}
