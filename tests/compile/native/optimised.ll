; What only an optimiser emits: odd widths, vectors, aggregates in registers, and phis that swap.

declare void @mix(i64)
declare void @compare()
declare i64 @opaque(i64)
declare i24 @llvm.fshl.i24(i24, i24, i24)
declare i24 @llvm.ctlz.i24(i24, i1)
declare i96 @llvm.cttz.i96(i96, i1)
declare i48 @llvm.bswap.i48(i48)
declare i32 @llvm.abs.i32(i32, i1)
declare <4 x i16> @llvm.sadd.sat.v4i16(<4 x i16>, <4 x i16>)
declare i16 @llvm.vector.reduce.smin.v4i16(<4 x i16>)
declare i16 @llvm.vector.reduce.add.v4i16(<4 x i16>)
declare i32 @llvm.fptosi.sat.i32.f64(double)

@table = constant { i8, [2 x i24], <2 x i32>, i96 } { i8 1, [2 x i24] [i24 -2, i24 3], <2 x i32> <i32 4, i32 5>, i96 -36893488147419103233 }

define void @odd_widths(i64 %x) {
  %a = trunc i64 %x to i24
  %b = mul i24 %a, 77777
  %c = ashr i24 %b, 5
  %d = sdiv i24 %c, -3
  %turns = and i24 %a, 63
  %e = call i24 @llvm.fshl.i24(i24 %d, i24 %b, i24 %turns)
  %zeros = call i24 @llvm.ctlz.i24(i24 %c, i1 false)
  %less = icmp slt i24 %e, %a
  %f = select i1 %less, i24 %zeros, i24 %e
  %g = sext i24 %f to i96
  %place = getelementptr { i8, [2 x i24], <2 x i32>, i96 }, { i8, [2 x i24], <2 x i32>, i96 }* @table, i64 0, i32 3
  %stored = load i96, i96* %place
  %h = mul i96 %g, %stored
  %count = call i96 @llvm.cttz.i96(i96 %h, i1 false)
  %some = and i96 %count, 7
  %shift = add i96 %some, 41
  %i = ashr i96 %h, %shift
  %j = trunc i96 %i to i48
  %k = call i48 @llvm.bswap.i48(i48 %j)
  %result = zext i48 %k to i64
  call void @mix(i64 %result)
  ret void
}

define void @vectors(i64 %x) {
  %a = bitcast i64 %x to <4 x i16>
  %b = shufflevector <4 x i16> %a, <4 x i16> <i16 1, i16 -2, i16 30000, i16 undef>, <4 x i32> <i32 6, i32 0, i32 5, i32 3>
  %c = call <4 x i16> @llvm.sadd.sat.v4i16(<4 x i16> %a, <4 x i16> %b)
  %signs = icmp slt <4 x i16> %c, zeroinitializer
  %d = select <4 x i1> %signs, <4 x i16> %b, <4 x i16> %c
  %least = call i16 @llvm.vector.reduce.smin.v4i16(<4 x i16> %d)
  %lane = and i64 %x, 3
  %e = insertelement <4 x i16> %d, i16 %least, i64 %lane
  %sum = call i16 @llvm.vector.reduce.add.v4i16(<4 x i16> %e)
  %picked = extractelement <4 x i16> %c, i64 %lane
  %both = xor i16 %sum, %picked
  %first = zext i16 %both to i64
  call void @mix(i64 %first)
  %mask = bitcast <4 x i1> %signs to i4
  %second = zext i4 %mask to i64
  call void @mix(i64 %second)
  %third = bitcast <4 x i16> %e to i64
  call void @mix(i64 %third)
  ret void
}

define { i32, { i8, double } } @aggregate(i64 %x) {
  %number = sitofp i64 %x to double
  %clamped = call i32 @llvm.fptosi.sat.i32.f64(double %number)
  %size = call i32 @llvm.abs.i32(i32 %clamped, i1 false)
  %a = insertvalue { i32, { i8, double } } undef, i32 %size, 0
  %b = insertvalue { i32, { i8, double } } %a, double %number, 1, 1
  ret { i32, { i8, double } } %b
}

define i32 @main() {
entry:
  %seed = call i64 @opaque(i64 -7046029254386353131)
  br label %loop

loop:
  %a = phi i64 [ 1, %entry ], [ %b, %loop ]
  %b = phi i64 [ %seed, %entry ], [ %a, %loop ]
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = mul i64 %b, %i
  call void @odd_widths(i64 %x)
  call void @vectors(i64 %x)
  %whole = call { i32, { i8, double } } @aggregate(i64 %x)
  %part = extractvalue { i32, { i8, double } } %whole, 0
  %frozen = freeze i32 %part
  %wide = zext i32 %frozen to i64
  call void @mix(i64 %wide)
  %next = add i64 %i, 1
  switch i64 %next, label %loop [ i64 20, label %end ]

end:
  call void @mix(i64 %a)
  call void @mix(i64 %i)
  call void @compare()
  ret i32 0
}
