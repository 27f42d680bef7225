//! Small programs that must give rustc's answer in a kernel. `README.md` has their format.

mod harness;

// One name a line, in order, so that additions do not collide.
harness::cases! {
    data_byte_lanes
    data_chosen_array
    data_derived_comparisons
    data_discriminants
    data_drop_order
    data_enum_payloads
    data_mut_parameter
    data_nested_arrays
    data_raw_pointers
    data_saved_element
    data_seven_floats
    data_slice_methods
    data_static_tables
    data_struct_update
    data_swap_replace_take
    data_three_byte_return
    data_wide_field
    data_zero_sized
    flow_binding_modes
    flow_break_after_threshold
    flow_constant_patterns
    flow_destructuring_assignment
    flow_guard_before_index
    flow_labelled_blocks
    flow_labelled_loops
    flow_let_chains
    flow_let_else
    flow_literal_arms
    flow_mutual_recursion
    flow_question_mark
    flow_range_patterns
    flow_short_circuit_effects
    flow_slice_patterns
    flow_tuple_patterns
    flow_while_let
    generic_associated_items
    generic_backward_inference
    generic_blanket_impls
    generic_callable_arguments
    generic_closure_captures
    generic_const_evaluation
    generic_const_parameters
    generic_conversions
    generic_default_methods
    generic_impl_trait
    generic_index_deref
    generic_marker_types
    generic_method_priority
    generic_numeric_code
    generic_operator_traits
    generic_returned_closures
    generic_sizes
    generic_struct_impls
    iter_array_builders
    iter_extremes
    iter_flat_map
    iter_lazy_pipeline
    iter_mutation
    iter_option_combinators
    iter_ranges
    iter_searching
    iter_sum_product
    iter_take_skip_chain
    iter_user_iterator
    iter_windows_chunks
    iter_zip_enumerate
    library_ascii
    library_cells
    library_chunk_families
    library_clones_and_drops
    library_fallible_folds
    library_flatten_ends
    library_float_classes
    library_mixed_signs
    library_number_wrappers
    library_option_places
    library_overflow_policies
    library_range_ends
    library_roots_and_logs
    library_skipping_effects
    library_slice_indexing
    library_slice_splitting
    library_sorting
    library_stateful_adapters
    library_text
    library_user_collection
    library_user_hasher
    library_zip_effects
    names_conditional_compilation
    names_glob_shadowing
    names_items_in_bodies
    names_like_prelude
    names_like_std_macros
    names_macro_hygiene
    names_macro_repetition
    names_nested_modules
    names_non_ascii
    names_type_aliases
    names_use_forms
    real_binary_search
    real_crc32
    real_fixed_point
    real_fnv_hash
    real_insertion_sort
    real_kahan_sum
    real_lu_solve
    real_mandelbrot
    real_modular_power
    real_morton_codes
    real_random_walk
    real_ray_box
    real_runge_kutta
    scalar_bit_counting
    scalar_chars
    scalar_checked_overflowing
    scalar_compound_assignment
    scalar_evaluation_order
    scalar_float_arithmetic
    scalar_float_remainder
    scalar_float_rounding
    scalar_float_to_int
    scalar_literal_inference
    scalar_min_skips_nan
    scalar_narrow_wrapping
    scalar_negative_constants
    scalar_saturating_i16
    scalar_shift_then_widen
    scalar_shifts
    scalar_sign_extension
    scalar_signed_division
    scalar_unary_operators
    scalar_unfused_product
    scalar_wide_arithmetic
    scalar_wide_to_float
    traps_dead_code_inference
    traps_layout
    traps_lookup
    traps_partial_captures
    traps_temporaries
}

#[test]
fn every_case_is_mounted() {
    let Ok(folder) = std::fs::read_dir("tests/language/cases") else {
        return println!("skipped: the sources are not here");
    };
    for file in folder {
        let path = file.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        assert!(
            MOUNTED.contains(&name),
            "add `{name}` to the list in main.rs"
        );
    }
}

#[test]
fn ptxas_accepts_every_kernel() {
    kernel_suite::assert_ptxas_accepts_every_kernel(MOUNTED.len());
}
