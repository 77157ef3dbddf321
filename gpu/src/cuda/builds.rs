//! The builds of one device's kernels: optimised ones, drafts, and those made in the background.

use std::env;
use std::sync::Arc;
use std::time::Duration;

use upsweep_spec::port::driver::Program;
use upsweep_spec::{Error, Result};

use super::background;
use super::compiler::{Compiler, Target};
use crate::driver::compiled::Compiled;
use crate::shared::once_map::OnceMap;

const VARIABLE: &str = "UPSWEEP_BACKGROUND_COMPILE";

/// How long a program must go on before a kernel that it may never need is compiled. A shorter one
/// thus has no compile to wait for at its exit.
const DELAY: Duration = Duration::from_millis(250);

pub(super) struct Builds {
    compiler: Compiler,
    target: Target,
    in_background: bool,
    /// The optimised builds, if they are made in the background. A thread that needs one waits here
    /// for the thread that is making it, and it is kept even if the disk cache is read-only.
    optimised: OnceMap<Program, Compiled>,
}

impl Builds {
    /// The environment can overrule `in_background`.
    pub(super) fn new(compiler: Compiler, target: Target, in_background: bool) -> Result<Self> {
        let setting = env::var_os(VARIABLE).unwrap_or_default();
        let in_background = match setting.to_string_lossy().trim() {
            "" => in_background,
            "0" => false,
            "1" => true,
            value => {
                let value = value.into();
                return Err(Error::BadSetting { name: VARIABLE, value, expected: "0 or 1" });
            }
        };
        Ok(Self { compiler, target, in_background, optimised: OnceMap::new() })
    }

    /// An exit would have to wait for the whole of a compile that cannot be parked.
    pub(super) fn can_speculate(&self) -> bool {
        self.in_background && self.compiler.can_pause()
    }

    pub(super) fn optimised(&self, program: &Program) -> Result<Compiled> {
        if !self.in_background {
            return self.compiler.compile_to(program, self.target, None);
        }
        self.share(program, None)
    }

    /// Starts the optimised build in the background if it has yet to be made, and returns whether
    /// it has. An exit waits for it, so the next run finds it in the cache.
    pub(super) fn start(self: &Arc<Self>, program: &Program) -> bool {
        let is_made =
            || self.optimised.is_built(program) || self.compiler.is_cached(program, self.target);
        if !self.in_background || is_made() {
            return false;
        }
        let (builds, copy) = (Arc::clone(self), program.clone());
        background::start(move || drop(builds.share(&copy, None)))
    }

    /// A draft, if the optimised build has yet to be made. That is then [started](Self::start).
    ///
    /// If the draft fails there is none, and the optimised build has any error to report.
    pub(super) fn draft(self: &Arc<Self>, program: &Program) -> Option<Compiled> {
        if !self.compiler.can_draft(self.target) || !self.start(program) {
            return None;
        }
        let draft = self.compiler.draft(program, self.target);
        background::wait_at_exit();
        draft.ok().filter(|_| !self.optimised.is_built(program))
    }

    /// Makes the optimised build in the background, unless the device or the process ends first.
    pub(super) fn speculate(self: &Arc<Self>, program: Program) {
        let builds = Arc::downgrade(self);
        background::speculate(DELAY, move || {
            // A call that needs a kernel which has failed here compiles it again, and reports that.
            if let Some(builds) = builds.upgrade()
                && !builds.compiler.is_cached(&program, builds.target)
            {
                let _ = builds.share(&program, Some(background::park_if_exiting));
            }
        });
    }

    fn share(&self, program: &Program, between_steps: Option<fn()>) -> Result<Compiled> {
        self.optimised.get_or_build(program, || {
            let compiled = self.compiler.compile_to(program, self.target, between_steps);
            background::wait_at_exit();
            compiled
        })
    }
}
