//! Instances that are listed away from their kernel. `tests/builds` has those of other crates.

use kernel_rt::instance::Const;
use kernel_rt::prelude::*;
use kernel_rt::{Error, instances};
use kernel_suite::on_each_device;

mod library {
    use kernel_rt::prelude::*;

    const WIDTH: usize = 8;

    pub trait Seed {
        const VALUE: u32;
    }

    impl Seed for u8 {
        const VALUE: u32 = 1;
    }

    #[kernel(instances(<u8, 1>), export, block = WIDTH * N)]
    pub fn stamp<S: Seed, const N: usize>(out: &mut [u32; 2]) {
        *out = [S::VALUE, block_dim().x as u32];
    }
}

use library::{Seed, stamp as renamed};

struct Own<const VALUE: u32>;

impl<const VALUE: u32> Seed for Own<VALUE> {
    const VALUE: u32 = VALUE;
}

const THREE: usize = 3;

instances!(library::stamp<Own<5>, 2>, renamed::<Own<6>, THREE>);
instances!(
    /// An instance with a name.
    type stamp_wide = library::stamp<u8, { 2 * 2 }>
);

fn first_stamp<S, const N: usize>(device: &Device) -> Result<[u32; 2], Error>
where
    library::stamp: Instance<(S, Const<N>)>,
{
    let mut out = device.zeros(1)?;
    library::stamp::launch::<S, N>(device, 1, &mut out)?;
    Ok(out.to_vec()?[0])
}

#[test]
fn added_instances_launch_as_listed_ones_do() {
    struct Own;
    impl Seed for Own {
        const VALUE: u32 = 9;
    }
    instances!(renamed<Own, 1>);

    on_each_device(|device| {
        assert_eq!(first_stamp::<u8, 1>(device)?, [1, 8]);
        assert_eq!(first_stamp::<self::Own<5>, 2>(device)?, [5, 16]);
        assert_eq!(first_stamp::<self::Own<6>, 3>(device)?, [6, 24]);
        assert_eq!(first_stamp::<Own, 1>(device)?, [9, 8]);
        let mut out = device.zeros(1)?;
        stamp_wide::launch(device, 1, &mut out)?;
        assert_eq!(out.to_vec()?, [[1, 32]]);
        Ok(())
    });
    assert!(stamp_wide::image().entry().contains("stamp"));
    assert!(renamed::image::<Own, 1>().entry().contains("stamp"));
}

/// Makes instances that have the same text but name different types.
macro_rules! seeded_module {
    ($name:ident, $value:literal) => {
        mod $name {
            pub struct Own;
            impl super::Seed for Own {
                const VALUE: u32 = $value;
            }
            kernel_rt::instances!(super::renamed<Own, 1>);
        }
    };
}

seeded_module!(first, 11);
seeded_module!(second, 12);

#[test]
fn instances_that_read_alike_stay_apart() {
    on_each_device(|device| {
        assert_eq!(first_stamp::<first::Own, 1>(device)?, [11, 8]);
        assert_eq!(first_stamp::<second::Own, 1>(device)?, [12, 8]);
        Ok(())
    });
}
