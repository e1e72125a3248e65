<script setup lang="ts">
import { ElButton } from 'element-plus';

defineProps<{
  /** Shows that the form is being sent. */
  busy?: boolean;
}>();
</script>

<template>
  <ElButton type="primary" native-type="submit" :loading="busy"><slot /></ElButton>
</template>
