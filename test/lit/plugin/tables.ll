; The table follows tune-cpu, then target-cpu, then -mcpu.
;
; RUN: llc -load %plugin -pass-remarks-analysis=blockcost -mcpu=ivybridge %s -o /dev/null 2>&1 \
; RUN:   | FileCheck %s -DDEFAULT=ivybridge --implicit-check-not=warning
; RUN: opt -load-pass-plugin=%plugin -passes=blockcost -pass-remarks-analysis=blockcost \
; RUN:   -mcpu=ivybridge %s -disable-output 2>&1 | FileCheck %s -DDEFAULT=ivybridge
; RUN: llc -load %plugin -pass-remarks-analysis=blockcost %s -o /dev/null 2>&1 \
; RUN:   | FileCheck %s -DDEFAULT=znver3
;
; RUN: llc -load %plugin -pass-remarks-analysis=blockcost -blockcost-cpu=haswell %s -o /dev/null \
; RUN:   2>&1 | grep 'a call on haswell' | count 7
; RUN: llc -load %plugin -pass-remarks-analysis=blockcost %s -o /dev/null \
; RUN:   -blockcost-table=%root/model/tables/skylake.table 2>&1 | grep 'a call on skylake' | count 7

target triple = "x86_64-unknown-linux-gnu"

; CHECK: tuned: {{.*}} on skylake;
define void @tuned() "target-cpu"="haswell" "tune-cpu"="skylake" {
  ret void
}

; CHECK: targeted: {{.*}} on haswell;
define void @targeted() "target-cpu"="haswell" {
  ret void
}

; CHECK: unmarked: {{.*}} on [[DEFAULT]];
define void @unmarked() {
  ret void
}

; CHECK: baseline: {{.*}} on znver3;
define void @baseline() "target-cpu"="x86-64-v3" "tune-cpu"="generic" {
  ret void
}

; CHECK: avx512: {{.*}} on {{znver[45]|skylake-avx512|icelake|sapphirerapids}}
define void @avx512() "target-cpu"="x86-64-v4" "tune-cpu"="generic" {
  ret void
}

; One warning covers both.
; CHECK: warning: the CPU 'nehalem' has no table of its own; using [[NEAR:[a-z0-9]+]]
; CHECK: old: {{.*}} on [[NEAR]]
; CHECK: also_old: {{.*}} on [[NEAR]]
define void @old() "target-cpu"="nehalem" {
  ret void
}
define void @also_old() "target-cpu"="nehalem" {
  ret void
}
