<script setup lang="ts">
import { ElForm, ElFormItem, ElInput } from 'element-plus';
import SaveButton from './components/SaveButton.vue';
</script>

<template>
  <ElForm>
    <ElFormItem label="Customer"><ElInput /></ElFormItem>
    <SaveButton>Save</SaveButton>
  </ElForm>
</template>
