//! The primitives that are a reduction or a scan of something.

use upsweep_spec::port::plan::{Column, FuncPlan, OperatorPlan, SinkPlan, SourcePlan, Value};
use upsweep_spec::port::{Address, Input, Result, Scalar, Type};

use super::tiles::Levels;
use crate::call::Call;
use crate::launch::Launch;
use crate::program::{File, Form, wgsl};

const TILES: File = wgsl!("primitives/tiles");
const SELECT: File = wgsl!("primitives/select");
const RUNS: File = wgsl!("primitives/runs");

const USIZE: Type = Type::Scalar(Scalar::U64);

/// Where to store how many results there are, and how many the sink has room for.
pub(crate) struct Count {
    sink: SinkPlan,
    capacity: usize,
    /// Whether it is for the kernel to raise a fault if there are more.
    is_checked: bool,
}

impl Count {
    /// The call returns the whole count.
    pub(crate) fn for_host(call: &mut Call<'_>, capacity: usize) -> Result<Self> {
        Ok(Self { sink: call.result_sink::<usize>()?, capacity, is_checked: false })
    }

    /// The count stays on the device. There are no more results than `input` has items.
    pub(crate) fn on_device(address: Address, capacity: usize, input: &Input) -> Self {
        Self {
            sink: SinkPlan::Column(Column { ty: USIZE, address }),
            capacity,
            is_checked: capacity < input.len,
        }
    }

    fn bind(&self, launch: &mut Launch) {
        launch.binder.can_fault |= self.is_checked;
        launch.file(wgsl!("primitives/count")).constant("IS_COUNT_CHECKED", self.is_checked);
        launch.number("capacity", self.capacity).sink("count_output", &self.sink, &Form::of(USIZE));
    }
}

/// Which items a selection keeps.
#[derive(Clone, Copy)]
pub(crate) enum Selection<'a> {
    /// Those that the function accepts.
    Items(&'a FuncPlan),
    /// The same, and the rest go to this sink, which has this capacity.
    Partition(&'a FuncPlan, &'a SinkPlan, usize),
    /// The first of each run, by this equality or by `==`.
    Heads(Option<&'a FuncPlan>),
}

/// Binds the items that an operator combines, the operator, and the sink of the totals.
fn bind_values(
    launch: &mut Launch,
    input: &Input,
    operator: &OperatorPlan,
    output: &SinkPlan,
) -> Form {
    let form = launch.loaded_input(input);
    launch
        .function("combine", &operator.function(input.ty), &[&form, &form])
        .sink("output", output, &form);
    form
}

/// Whether the total is the same in any order, as that of floats is not.
fn is_commutative(operator: &OperatorPlan, ty: Type) -> bool {
    matches!(ty, Type::Scalar(scalar) if !scalar.is_float())
        && !matches!(operator, OperatorPlan::Func(_))
}

/// An inclusive scan never reads its start, so any source of the right type stands in for one.
fn bind_scan_start(launch: &mut Launch, start: Option<&SourcePlan>, input: &Input) {
    launch
        .constant("IS_EXCLUSIVE", start.is_some())
        .loaded_source("start", start.unwrap_or(&input.plan));
}

/// The form of a count of items.
fn count_form(launch: &Launch) -> Form {
    Form::Scalar(if launch.binder.needs_wide_index() { Scalar::U64 } else { Scalar::U32 })
}

pub(crate) fn reduce(
    call: &mut Call<'_>,
    input: &Input,
    start: &SourcePlan,
    operator: &OperatorPlan,
    output: &SinkPlan,
) -> Result<()> {
    let (launch, form) = reduction(input, start, operator, output);
    Levels::new(call, launch, &form, input.len)?.reduce(call)
}

fn reduction(
    input: &Input,
    start: &SourcePlan,
    operator: &OperatorPlan,
    output: &SinkPlan,
) -> (Launch, Form) {
    let mut launch = Launch::new(&[TILES, wgsl!("primitives/reduce")]);
    let form = bind_values(&mut launch, input, operator, output);
    launch
        .constant("IS_COMMUTATIVE", is_commutative(operator, input.ty))
        .loaded_source("start", start);
    (launch, form)
}

/// As [`Deferral::queue_check`](upsweep_spec::port::Deferral::queue_check).
pub(crate) fn check(
    call: &mut Call<'_>,
    failures: &Input,
    describe: &FuncPlan,
    first: Address,
) -> Result<()> {
    let (none, output) = (Value::of(&u64::MAX), Column { ty: USIZE, address: first });
    let (mut launch, form) = reduction(
        failures,
        &SourcePlan::Constant(none),
        &OperatorPlan::Min,
        &SinkPlan::Column(output),
    );
    launch.binder.can_fault = true;
    launch.file(wgsl!("primitives/check")).function("describe", describe, &[&form]);
    Levels::new(call, launch, &form, failures.len)?.reduce(call)
}

pub(crate) fn scan(
    call: &mut Call<'_>,
    input: &Input,
    start: Option<&SourcePlan>,
    operator: &OperatorPlan,
    output: &SinkPlan,
) -> Result<()> {
    let mut launch = Launch::new(&[TILES, wgsl!("primitives/scan")]);
    let form = bind_values(&mut launch, input, operator, output);
    bind_scan_start(
        launch.constant("IS_COMMUTATIVE", is_commutative(operator, input.ty)),
        start,
        input,
    );
    Levels::new(call, launch, &form, input.len)?.scan(call)
}

pub(crate) fn select(
    call: &mut Call<'_>,
    input: &Input,
    selection: Selection<'_>,
    output: &SinkPlan,
    count: &Count,
) -> Result<()> {
    let mut launch = Launch::new(&[TILES, SELECT]);
    let form = launch.input(input);
    count.bind(launch.sink("output", output, &form));
    match selection {
        Selection::Items(keep) => launch.function("keep", keep, &[&form]),
        Selection::Partition(keep, rest, capacity) => {
            launch.file(wgsl!("primitives/partition")).function("keep", keep, &[&form]);
            launch.sink("rest_output", rest, &form).number("rest_capacity", capacity)
        }
        Selection::Heads(equality) => {
            let is_same = FuncPlan::equality(equality, input.ty);
            launch.file(wgsl!("primitives/unique")).function("is_same", &is_same, &[&form, &form])
        }
    };
    let total = count_form(&launch);
    Levels::new(call, launch, &total, input.len)?.scan(call)
}

/// What the primitives on runs of keys have in common.
#[derive(Clone, Copy)]
pub(crate) struct Runs<'a> {
    pub(crate) keys: &'a Input,
    pub(crate) values: &'a Input,
    pub(crate) equality: Option<&'a FuncPlan>,
    pub(crate) operator: &'a OperatorPlan,
}

impl Runs<'_> {
    pub(crate) fn reduce(
        self,
        call: &mut Call<'_>,
        [key_output, output]: [&SinkPlan; 2],
        count: &Count,
    ) -> Result<()> {
        self.run(call, wgsl!("primitives/reduce_by_key"), output, |launch, key| {
            count.bind(launch.sink("key_output", key_output, key));
        })
    }

    pub(crate) fn scan(
        self,
        call: &mut Call<'_>,
        start: Option<&SourcePlan>,
        output: &SinkPlan,
    ) -> Result<()> {
        self.run(call, wgsl!("primitives/scan_by_key"), output, |launch, _| {
            bind_scan_start(launch, start, self.values);
        })
    }

    fn run(
        &self,
        call: &mut Call<'_>,
        file: File,
        output: &SinkPlan,
        bind_rest: impl FnOnce(&mut Launch, &Form),
    ) -> Result<()> {
        let Self { keys, values, equality, operator } = *self;
        let mut launch = Launch::new(&[TILES, RUNS, file]);
        let values = Input { len: keys.len, device_len: keys.device_len.clone(), ..values.clone() };
        let value = bind_values(&mut launch, &values, operator, output);
        let key = launch.source("keys", &keys.plan);
        launch.function("is_same", &FuncPlan::equality(equality, keys.ty), &[&key, &key]);
        bind_rest(&mut launch, &key);
        let total = Form::Record(vec![count_form(&launch), value]);
        Levels::new(call, launch, &total, keys.len)?.scan(call)
    }
}
