//! A workload's buffers, whatever their element types.

use std::any::Any;

use bytemuck::Pod;
use kernel_rt::{Buffer, Device, DeviceSlice, Error};

use super::workload::{Argument, Workload};

/// What a kernel does with a buffer.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Input,
    Output,
    /// Written, and its contents before the launch matter.
    Updated,
}

/// An argument in the form that a CUDA baseline or a CPU peer takes.
pub enum RawArgument<'a> {
    Value(&'a [u8]),
    Buffer { address: u64, bytes: usize },
}

/// A buffer's contents before a launch.
pub struct Data {
    pub bytes: Vec<u8>,
    pub role: Role,
    allocate: fn(&Device, usize) -> Result<AnyBuffer, Error>,
}

impl Data {
    pub fn new<T: Pod>(elements: &[T], role: Role) -> Data {
        Data {
            bytes: bytemuck::cast_slice(elements).to_vec(),
            role,
            allocate: |device, bytes| {
                let buffer = device.zeros::<T>(bytes / size_of::<T>())?;
                Ok(AnyBuffer(Box::new(buffer)))
            },
        }
    }
}

trait Bytes: Any {
    fn address(&self) -> u64;
    fn read(&self) -> Result<Vec<u8>, Error>;
    fn write(&mut self, bytes: &[u8]) -> Result<(), Error>;
}

impl<T: Pod> Bytes for Buffer<T> {
    fn address(&self) -> u64 {
        DeviceSlice::address(self)
    }

    fn read(&self) -> Result<Vec<u8>, Error> {
        Ok(bytemuck::cast_slice(&self.to_vec()?).to_vec())
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        match bytemuck::try_cast_slice(bytes) {
            Ok(elements) => self.copy_from(elements),
            Err(_) => self.copy_from(&bytemuck::pod_collect_to_vec(bytes)),
        }
    }
}

/// A device buffer whose element type is erased.
pub struct AnyBuffer(Box<dyn Bytes>);

impl AnyBuffer {
    /// The buffer, as the type that a launch asks for.
    pub fn get<T: Pod>(&mut self) -> &mut DeviceSlice<T> {
        let buffer: &mut dyn Any = &mut *self.0;
        let buffer = buffer.downcast_mut::<Buffer<T>>();
        buffer.expect("the argument has the kernel's element type")
    }
}

/// A workload with its buffers on a device. Peers that can reach that memory run on the same buffers.
pub struct Loaded<'a> {
    pub workload: &'a Workload,
    device: &'a Device,
    buffers: Vec<AnyBuffer>,
}

impl<'a> Loaded<'a> {
    pub fn new(device: &'a Device, workload: &'a Workload) -> Result<Loaded<'a>, Error> {
        let mut buffers = Vec::new();
        for data in workload.buffers() {
            let mut buffer = (data.allocate)(device, data.bytes.len())?;
            buffer.0.write(&data.bytes)?;
            buffers.push(buffer);
        }
        Ok(Loaded {
            workload,
            device,
            buffers,
        })
    }

    /// Launches our kernel.
    pub fn launch(&mut self) -> Result<(), Error> {
        (self.workload.launch)(self.device, &mut self.buffers)
    }

    /// Restores the initial contents of the buffers with these roles.
    pub fn restore(&mut self, roles: &[Role]) -> Result<(), Error> {
        let buffers = self.workload.buffers().zip(&mut self.buffers);
        let mut chosen = buffers.filter(|(data, _)| roles.contains(&data.role));
        chosen.try_for_each(|(data, buffer)| buffer.0.write(&data.bytes))
    }

    /// The CUDA baseline's arguments. The addresses are valid until `self` is dropped.
    pub fn arguments(&self) -> Vec<RawArgument<'a>> {
        let mut buffers = self.buffers.iter();
        let pass = |argument: &'a Argument| match argument {
            Argument::Value(bytes) => RawArgument::Value(bytes),
            Argument::Buffer(data) => RawArgument::Buffer {
                address: buffers.next().expect("each has a buffer").0.address(),
                bytes: data.bytes.len(),
            },
        };
        self.workload.arguments.iter().map(pass).collect()
    }

    /// The contents of the written buffers.
    pub fn outputs(&self) -> Result<Vec<Vec<u8>>, Error> {
        let buffers = self.workload.buffers().zip(&self.buffers);
        let written = buffers.filter(|(data, _)| data.role != Role::Input);
        written.map(|(_, buffer)| buffer.0.read()).collect()
    }
}
