//! The kernels that a GPU has loaded.

use std::collections::HashMap;
use std::sync::Mutex;

use super::driver::{Driver, Function};
use crate::host::error::Error;
use crate::host::image::Choice;
use crate::host::lock::lock;

/// The shared memory that a block may have without opting in to more.
const DEFAULT_SHARED_BYTES: usize = 48 * 1024;

#[derive(Default)]
pub(super) struct Kernels(Mutex<Table>);

#[derive(Default)]
struct Table {
    /// The key is the address of the version.
    loaded: HashMap<usize, Loaded>,
    last_launch: Option<Choice>,
}

struct Loaded {
    function: Function,
    allowed_dynamic_shared: usize,
}

impl Kernels {
    /// Prepares a version for a launch, and loads it on its first use.
    pub fn prepare(
        &self,
        driver: &dyn Driver,
        launch: Choice,
        dynamic_shared_bytes: usize,
    ) -> Result<Function, Error> {
        let (code, version) = (launch.code, launch.version());
        let table = &mut *lock(&self.0);
        let key = std::ptr::from_ref(version).addr();
        let loaded = match table.loaded.get_mut(&key) {
            Some(loaded) => loaded,
            None => table.loaded.entry(key).or_insert(Loaded {
                function: driver.load(code.name, version)?,
                allowed_dynamic_shared: DEFAULT_SHARED_BYTES
                    .saturating_sub(code.properties.shared_bytes),
            }),
        };
        let needed = dynamic_shared_bytes + version.moved_shared_bytes;
        if needed > loaded.allowed_dynamic_shared {
            driver.allow_dynamic_shared(loaded.function, needed)?;
            loaded.allowed_dynamic_shared = needed;
        }
        table.last_launch = Some(launch);
        Ok(loaded.function)
    }

    pub fn last_launch(&self) -> Option<Choice> {
        lock(&self.0).last_launch
    }
}
