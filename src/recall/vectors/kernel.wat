;; Dot products of one int16 query with int8 rows. `npm run build:kernel` compiles this into kernel.ts.
(module
  (import "arena" "memory" (memory 1))

  ;; Writes one int32 per row at $out. $width is a multiple of 16 and $count of 4:
  ;; four rows at a time share each load of the query.
  (func (export "dots") (param $query i32) (param $rows i32) (param $width i32) (param $count i32) (param $out i32)
    (local $at i32) (local $end i32) (local $b i32) (local $c i32) (local $d i32)
    (local $low v128) (local $high v128)
    (local $sumA v128) (local $sumB v128) (local $sumC v128) (local $sumD v128)
    (local.set $end (i32.add (local.get $query) (i32.shl (local.get $width) (i32.const 1))))
    (loop $fourRows
      (local.set $b (i32.add (local.get $rows) (local.get $width)))
      (local.set $c (i32.add (local.get $b) (local.get $width)))
      (local.set $d (i32.add (local.get $c) (local.get $width)))
      (local.set $sumA (local.tee $sumB (local.tee $sumC (local.tee $sumD (v128.const i64x2 0 0)))))
      (local.set $at (local.get $query))
      (loop $sixteenColumns
        (local.set $low (v128.load (local.get $at)))
        (local.set $high (v128.load offset=16 (local.get $at)))
        (local.set $sumA (i32x4.add (local.get $sumA) (i32x4.add
          (i32x4.dot_i16x8_s (local.get $low) (v128.load8x8_s (local.get $rows)))
          (i32x4.dot_i16x8_s (local.get $high) (v128.load8x8_s offset=8 (local.get $rows))))))
        (local.set $sumB (i32x4.add (local.get $sumB) (i32x4.add
          (i32x4.dot_i16x8_s (local.get $low) (v128.load8x8_s (local.get $b)))
          (i32x4.dot_i16x8_s (local.get $high) (v128.load8x8_s offset=8 (local.get $b))))))
        (local.set $sumC (i32x4.add (local.get $sumC) (i32x4.add
          (i32x4.dot_i16x8_s (local.get $low) (v128.load8x8_s (local.get $c)))
          (i32x4.dot_i16x8_s (local.get $high) (v128.load8x8_s offset=8 (local.get $c))))))
        (local.set $sumD (i32x4.add (local.get $sumD) (i32x4.add
          (i32x4.dot_i16x8_s (local.get $low) (v128.load8x8_s (local.get $d)))
          (i32x4.dot_i16x8_s (local.get $high) (v128.load8x8_s offset=8 (local.get $d))))))
        (local.set $rows (i32.add (local.get $rows) (i32.const 16)))
        (local.set $b (i32.add (local.get $b) (i32.const 16)))
        (local.set $c (i32.add (local.get $c) (i32.const 16)))
        (local.set $d (i32.add (local.get $d) (i32.const 16)))
        (br_if $sixteenColumns (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 32))) (local.get $end))))

      ;; Adds neighbouring lanes twice, which leaves each row's total in a lane of its own.
      (local.set $low (i32x4.add
        (i8x16.shuffle 0 1 2 3 8 9 10 11 16 17 18 19 24 25 26 27 (local.get $sumA) (local.get $sumB))
        (i8x16.shuffle 4 5 6 7 12 13 14 15 20 21 22 23 28 29 30 31 (local.get $sumA) (local.get $sumB))))
      (local.set $high (i32x4.add
        (i8x16.shuffle 0 1 2 3 8 9 10 11 16 17 18 19 24 25 26 27 (local.get $sumC) (local.get $sumD))
        (i8x16.shuffle 4 5 6 7 12 13 14 15 20 21 22 23 28 29 30 31 (local.get $sumC) (local.get $sumD))))
      (v128.store (local.get $out) (i32x4.add
        (i8x16.shuffle 0 1 2 3 8 9 10 11 16 17 18 19 24 25 26 27 (local.get $low) (local.get $high))
        (i8x16.shuffle 4 5 6 7 12 13 14 15 20 21 22 23 28 29 30 31 (local.get $low) (local.get $high))))

      (local.set $out (i32.add (local.get $out) (i32.const 16)))
      (local.set $rows (local.get $d))
      (br_if $fourRows (i32.gt_s (local.tee $count (i32.sub (local.get $count) (i32.const 4))) (i32.const 0))))))
