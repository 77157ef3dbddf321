//! Builds the program and the arguments of some kernels, and adds their dispatches to a call.

mod binder;

use std::sync::Arc;

pub(crate) use binder::{Binder, has_narrow_part};
use upsweep_spec::port::plan::{FuncPlan, SinkPlan, SourcePlan};
use upsweep_spec::port::{Address, Input, Result};
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use crate::call::Call;
use crate::device::Context;
use crate::device::pipelines::Kernels;
use crate::device::queue::Dispatch;
use crate::program::{Access, File, Form, Length, Part, Program, Source, Word};

/// Gathers what the files of some kernels use and do not declare. Each method names one such part.
pub(crate) struct Launch {
    pub(crate) binder: Binder,
}

impl Launch {
    pub(crate) fn new(files: &[File]) -> Self {
        let mut binder = Binder::default();
        binder.program.files = files.to_vec();
        Self { binder }
    }

    pub(crate) fn file(&mut self, file: File) -> &mut Self {
        self.binder.program.files.push(file);
        self
    }

    pub(crate) fn part(&mut self, name: &'static str, part: Part) -> &mut Self {
        self.binder.program.parts.push((name, part));
        self
    }

    pub(crate) fn constant(&mut self, name: &'static str, value: impl Into<usize>) -> &mut Self {
        self.part(name, Part::Constant(value.into()))
    }

    /// An argument, which [`Bound::set`] can change from one dispatch to the next.
    pub(crate) fn word(&mut self, name: &'static str, value: usize) -> Word {
        let word = self.binder.word(value as u32);
        self.part(name, Part::Word(word));
        word
    }

    pub(crate) fn number(&mut self, name: &'static str, value: usize) -> &mut Self {
        let length = Length::Host(self.binder.number(value as u64));
        self.part(name, Part::Length(length))
    }

    pub(crate) fn length(&mut self, name: &'static str, input: &Input) -> &mut Self {
        let length = self.binder.length_of(input);
        self.part(name, Part::Length(length))
    }

    pub(crate) fn source(&mut self, name: &'static str, plan: &SourcePlan) -> Form {
        let source = self.binder.source(plan);
        self.bound_source(name, source)
    }

    /// A source whose items are held whole, however wide they are.
    pub(crate) fn loaded_source(&mut self, name: &'static str, plan: &SourcePlan) -> Form {
        let source = Source::Loaded(self.binder.source(plan).into());
        self.bound_source(name, source)
    }

    fn bound_source(&mut self, name: &'static str, source: Source) -> Form {
        let form = source.form();
        self.part(name, Part::Source(source));
        form
    }

    /// The source `input`, its length `input_len`, and the type `Input` of its items.
    pub(crate) fn input(&mut self, input: &Input) -> Form {
        let form = self.source("input", &input.plan);
        self.length("input_len", input).part("Input", Part::Alias(form.clone()));
        form
    }

    /// The same, with items that are held whole.
    pub(crate) fn loaded_input(&mut self, input: &Input) -> Form {
        let form = self.loaded_source("input", &input.plan);
        self.length("input_len", input).part("Input", Part::Alias(form.clone()));
        form
    }

    pub(crate) fn sink(&mut self, name: &'static str, plan: &SinkPlan, form: &Form) -> &mut Self {
        let sink = self.binder.sink(plan);
        self.part(name, Part::Sink(sink, form.clone()))
    }

    pub(crate) fn function(
        &mut self,
        name: &'static str,
        plan: &FuncPlan,
        params: &[&Form],
    ) -> &mut Self {
        let function = self.binder.function(plan);
        self.part(name, Part::Function(function, params.iter().copied().cloned().collect()))
    }

    /// Binds a whole buffer as an array of a WGSL type.
    pub(crate) fn scratch(
        &mut self,
        name: &'static str,
        element: &'static str,
        address: Address,
    ) -> &mut Self {
        self.binder.binding(address, Access::Scratch(name, element));
        self
    }

    pub(crate) fn bind(self, call: &mut Call<'_>) -> Result<Bound> {
        let (mut binder, context) = (self.binder, call.context);
        if binder.can_fault {
            let (status, step) = call.fault_report()?;
            binder.program.faults =
                Some((binder.binding(status.0, Access::Atomic), binder.word(step as u32)));
        }
        binder.program.immediate_words = binder.words.len().min(context.limits.immediate_words);
        if binder.words.len() > binder.program.immediate_words || !binder.wide_values.is_empty() {
            binder.program.argument_buffer =
                Some((binder.argument_binding(), binder.wide_values.len()));
        }
        binder.program.has_wide_index = binder.needs_wide_index();

        let Binder { program, buffers, words, wide_values, .. } = binder;
        context.check_limit(
            "vectors in a kernel",
            buffers.len(),
            context.limits.vectors_per_kernel,
        )?;
        let kernels = context.pipelines.of(&context.queue, &program)?;
        Ok(Bound { program, kernels, buffers, words, wide_values, bind_group: None })
    }
}

/// Kernels with their buffers and their arguments.
pub(crate) struct Bound {
    program: Program,
    kernels: Arc<Kernels>,
    /// An address in each buffer, or `None` for the argument buffer.
    buffers: Vec<Option<Address>>,
    words: Vec<u32>,
    wide_values: Vec<u32>,
    bind_group: Option<wgpu::BindGroup>,
}

impl Bound {
    pub(crate) fn set(&mut self, word: Word, value: usize) -> &mut Self {
        self.words[word.0] = value as u32;
        if word.0 >= self.program.immediate_words {
            self.bind_group = None;
        }
        self
    }

    /// Adds a dispatch of one of the files' functions. If the device allows fewer workgroups than
    /// are asked for, each must take several tiles.
    pub(crate) fn run(
        &mut self,
        call: &mut Call<'_>,
        function: &'static str,
        workgroups: usize,
    ) -> Result<()> {
        let Context { queue, limits, .. } = call.context;
        let pipeline = self.kernels.pipeline(queue, limits, &self.program, function)?;
        let bind_group =
            self.bind_group.take().map_or_else(|| self.create_bind_group(call.context), Ok)?;
        call.dispatches.push(Dispatch {
            pipeline,
            bind_group: self.bind_group.insert(bind_group).clone(),
            immediates: self.words[..self.program.immediate_words].to_vec(),
            workgroups: workgroups.clamp(1, limits.workgroups) as u32,
        });
        Ok(())
    }

    fn create_bind_group(&self, context: &Context) -> Result<wgpu::BindGroup> {
        let device = &context.queue.device;
        let buffer = |address: &Option<Address>| match *address {
            Some(address) => context.buffers.locate(address).0,
            None => {
                let words =
                    [&self.wide_values, &self.words[self.program.immediate_words..]].concat();
                let (contents, usage) = (bytemuck::cast_slice(&words), wgpu::BufferUsages::STORAGE);
                device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
            }
        };
        context.queue.checked("binding buffers", || {
            let buffers = Vec::from_iter(self.buffers.iter().map(buffer));
            let entries = (0..).zip(&buffers).map(|(binding, buffer)| wgpu::BindGroupEntry {
                binding,
                resource: buffer.as_entire_binding(),
            });
            let (layout, entries) = (&self.kernels.bindings, &Vec::from_iter(entries));
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
        })
    }
}
